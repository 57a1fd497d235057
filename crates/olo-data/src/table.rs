//! A table read one row at a time, whatever its format.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::delimited::Delimited;
use crate::header::Header;
use crate::libsvm::Libsvm;
use crate::lines::Lines;
use crate::name::fold;
use crate::target::Target;
use crate::{Error, Options, Remarks, Task};

/// What a table's numbers mean. Keep it to read tomorrow's rows in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub(crate) target: Option<String>,
    pub(crate) features: Vec<String>,
    /// The features that have never had a value, and may yet prove to be text.
    pub(crate) blank: BTreeSet<usize>,
    pub(crate) labels: Target,
}

impl Schema {
    /// The name of the column of labels. LIBSVM has none.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// The features' names, in the order of a row.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// Whether the labels are quantities or classes.
    pub fn task(&self) -> Task {
        self.labels.task
    }

    /// The labels that are read as 0 and as 1, if they have been seen.
    pub fn classes(&self) -> [Option<&str>; 2] {
        self.labels.class_names()
    }
}

/// One row of data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// Finite, or NaN where a cell is missing. LIBSVM rows lengthen as new indices appear.
    pub features: &'a [f64],
    /// Finite, and 0 or 1 for classes. None if the cell is missing.
    pub label: Option<f64>,
}

/// The row that was read last, and what is known of the table so far.
pub(crate) struct Current {
    pub line: u64,
    pub features: Vec<f64>,
    pub label: Option<f64>,
    pub schema: Schema,
    pub remarks: Remarks,
}

enum Format {
    Delimited(Box<Delimited>),
    Libsvm(Libsvm),
}

/// Reads labelled rows one at a time, with no allocation for a row of plain numbers.
///
/// The format, the compression and the separator are recognised from the contents.
pub struct Table<'a> {
    lines: Lines<'a>,
    format: Format,
    current: Current,
}

impl<'a> Table<'a> {
    /// Opens a file, and looks at its first rows.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::new(File::open(path)?, options)
    }

    /// Looks at the first rows of `source`, which needs no buffering.
    pub fn new(source: impl Read + 'a, options: &Options) -> Result<Self, Error> {
        if let (Some(asked), Some(known)) =
            (&options.target, options.continues.as_ref().and_then(Schema::target))
            && fold(asked) != fold(known)
        {
            return Err(Error::Conflict(format!("the model predicts `{known}`, not `{asked}`")));
        }
        let mut lines = Lines::new(source)?;
        let header = match options.target_name() {
            _ if !options.no_header && Libsvm::recognises(&mut lines, options)? => None,
            Some(_) if options.no_header => Some(Header::above_numbers(&mut lines, false)?),
            Some(target) => Some(Header::naming(target, &mut lines, options.live)?),
            None => {
                let columns = Header::above_numbers(&mut lines, !options.no_header)?.names;
                return Err(Error::NoTarget { columns });
            }
        };
        Self::below(header, lines, options)
    }

    /// A table with no labels, and with or without a header.
    pub(crate) fn unlabelled(source: impl Read + 'a, options: &Options) -> Result<Self, Error> {
        let mut lines = Lines::new(source)?;
        Self::below(Some(Header::above_numbers(&mut lines, !options.no_header)?), lines, options)
    }

    fn below(
        header: Option<Header>,
        mut lines: Lines<'a>,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut remarks = Remarks::default();
        let (format, schema) = match header {
            Some(header) => {
                let (format, schema) = Delimited::open(&mut lines, header, options, &mut remarks)?;
                (Format::Delimited(Box::new(format)), schema)
            }
            None => {
                let (format, schema) = Libsvm::open(&mut lines, options, &mut remarks)?;
                (Format::Libsvm(format), schema)
            }
        };
        let features = vec![f64::NAN; schema.features.len()];
        let current = Current { line: 0, features, label: None, schema, remarks };
        Ok(Self { lines, format, current })
    }

    /// The next row of data, or none at the end.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        let current = &mut self.current;
        let more = match &mut self.format {
            Format::Delimited(format) => format.advance(&mut self.lines, current)?,
            Format::Libsvm(format) => format.advance(&mut self.lines, current)?,
        };
        current.remarks.unlabelled_rows += u64::from(more && current.label.is_none());
        Ok(more.then_some(Row {
            line: current.line,
            features: &current.features,
            label: current.label,
        }))
    }

    /// Whether the labels are quantities or classes.
    pub fn task(&self) -> Task {
        self.schema().task()
    }

    /// What the rows read so far mean.
    pub fn schema(&self) -> &Schema {
        &self.current.schema
    }

    /// The features' names in the order of the table, less any that began blank and proved to be text.
    pub fn feature_columns(&self) -> Vec<String> {
        let names = self.schema().features();
        match &self.format {
            Format::Delimited(format) => {
                format.features_in_use().map(|index| names[index].clone()).collect()
            }
            Format::Libsvm(_) => names.to_vec(),
        }
    }

    /// What was skipped or absent so far.
    pub fn remarks(&self) -> &Remarks {
        &self.current.remarks
    }

    pub(crate) fn is_libsvm(&self) -> bool {
        matches!(self.format, Format::Libsvm(_))
    }
}
