//! A table, with its gaps filled and its units changed.

use olo_core::vector;
use olo_data::{Dataset, Remarks, Task};

use super::Data;

/// The rows as the model sees them.
pub struct Examples {
    pub dimension: usize,
    /// The vectors `a_t`, one after another.
    pub inputs: Vec<f64>,
    pub squared_norms: Vec<f64>,
    pub labels: Vec<Option<f64>>,
    pub remarks: Remarks,
}

impl Examples {
    pub fn new(table: &Dataset, data: &Data) -> Self {
        let features = table.schema().features().len();
        let dimension = features + usize::from(data.intercept);
        let columns = Units::of_columns(table, features);
        let mut inputs = Vec::with_capacity(table.rows().len() * dimension);
        for (row, _) in table.rows() {
            inputs.extend(row.iter().zip(&columns).map(|(&value, units)| {
                let value = if value.is_nan() { units.mean } else { value };
                if data.standardise { units.standard(value) } else { value }
            }));
            inputs.extend(data.intercept.then_some(1.0));
        }

        let units = Units::of(&table.rows().filter_map(|(_, label)| label).collect::<Vec<_>>());
        let convert = |label: f64| match data.function.task() {
            Task::Classification => 2.0 * label - 1.0,
            Task::Regression if data.standardise => units.standard(label),
            Task::Regression => label,
        };
        let labels = table.rows().map(|(_, label)| label.map(convert)).collect();
        let squared_norms = inputs.chunks(dimension.max(1)).map(vector::squared_norm).collect();
        Self { dimension, inputs, squared_norms, labels, remarks: table.remarks().clone() }
    }
}

/// The mean and the deviation of a column's values that are not missing.
struct Units {
    mean: f64,
    deviation: f64,
}

impl Units {
    fn of_columns(table: &Dataset, count: usize) -> Vec<Self> {
        /// A wide table is read a cache line at a time, and not a number at a time.
        const TOGETHER: usize = 8;

        let mut units = Vec::with_capacity(count);
        for first in (0..count).step_by(TOGETHER) {
            let mut columns = vec![Vec::new(); TOGETHER.min(count - first)];
            for (row, _) in table.rows() {
                columns
                    .iter_mut()
                    .zip(&row[first..])
                    .for_each(|(column, &value)| column.push(value));
            }
            units.extend(columns.iter().map(|values| Self::of(values)));
        }
        units
    }

    fn of(values: &[f64]) -> Self {
        let present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        let Some(&first) = present.first() else { return Self { mean: 0.0, deviation: 0.0 } };
        // Measured from the first value, a constant column has no rounding error to magnify.
        let count = present.len() as f64;
        let mean = first + present.iter().map(|value| (value - first) / count).sum::<f64>();
        let centred: Vec<f64> = present.iter().map(|value| value - mean).collect();
        Self { mean, deviation: vector::norm(&centred[..]) / count.sqrt() }
    }

    fn standard(&self, value: f64) -> f64 {
        if self.deviation > 0.0 { (value - self.mean) / self.deviation } else { 0.0 }
    }
}
