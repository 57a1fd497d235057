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
        let mut inputs = vec![1.0; table.rows().len() * dimension];
        for column in 0..features {
            let values: Vec<f64> = table.rows().map(|(row, _)| row[column]).collect();
            let units = Units::of(&values);
            for (input, value) in inputs[column..].iter_mut().step_by(dimension).zip(values) {
                let value = if value.is_nan() { units.mean } else { value };
                *input = if data.standardise { units.standard(value) } else { value };
            }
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
