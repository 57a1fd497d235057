//! A whole table in memory, for callers that go through it more than once.

use std::io::Read;

use crate::error::excerpt;
use crate::{Error, Fault, Options, Remarks, Schema, Table};

/// Two gigabytes of numbers.
const MAX_CELLS: usize = 250_000_000;

/// Every row of a table; there is at least one.
#[derive(Clone, Debug)]
pub struct Dataset {
    schema: Schema,
    remarks: Remarks,
    /// Row after row.
    features: Vec<f64>,
    labels: Vec<Option<f64>>,
}

impl Dataset {
    /// Reads what a [`Table`] reads, except that LIBSVM features come in the order of their indices.
    pub fn labelled(source: impl Read, options: &Options) -> Result<Self, Error> {
        Self::collect(Table::new(source, options)?, true)
    }

    /// Reads a table with no target and no missing cell. It need not have a header, and spaces may
    /// separate its numbers.
    pub fn points(source: impl Read, options: &Options) -> Result<Self, Error> {
        Self::collect(Table::unlabelled(source, options)?, false)
    }

    fn collect(mut table: Table, allows_gaps: bool) -> Result<Self, Error> {
        let (mut values, mut widths, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(row) = table.next_row()? {
            if !allows_gaps && let Some(gap) = row.features.iter().position(|x| x.is_nan()) {
                let line = row.line;
                let column = excerpt(&table.schema().features[gap]);
                return Err(Fault::MissingValue { column }.at(line));
            }
            if (labels.len() + 1) * (row.features.len() + 1) > MAX_CELLS {
                return Err(Error::TooLarge(MAX_CELLS));
            }
            values.extend_from_slice(row.features);
            widths.push(row.features.len());
            labels.push(row.label);
        }
        if labels.is_empty() {
            return Err(Error::Empty);
        }
        let mut schema = table.schema().clone();
        if table.is_libsvm() {
            values = in_index_order(&mut schema.features, &values, &widths);
        }
        Ok(Self { schema, remarks: table.remarks().clone(), features: values, labels })
    }

    /// The features and the label of each row, as in a [`Row`](crate::Row).
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&[f64], Option<f64>)> {
        let width = self.schema.features.len();
        let row = move |(row, &label)| (&self.features[row * width..][..width], label);
        self.labels.iter().enumerate().map(row)
    }

    /// What the rows mean.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What was skipped or absent.
    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }
}

/// Sorts the names, which are numbers, and gives every row a value for each.
fn in_index_order(names: &mut Vec<String>, mut values: &[f64], widths: &[usize]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&place| (names[place].len(), &names[place]));
    *names = order.iter().map(|&place| names[place].clone()).collect();
    let mut padded = Vec::with_capacity(widths.len() * order.len());
    for &width in widths {
        let (row, rest) = values.split_at(width);
        padded.extend(order.iter().map(|&place| row.get(place).copied().unwrap_or(0.0)));
        values = rest;
    }
    padded
}
