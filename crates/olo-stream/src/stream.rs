//! A model run over a table.

use std::io::Read;

use olo_core::Version;
use olo_data::{Options, Remarks, Schema, Table, Task};
use serde::{Deserialize, Serialize};

use crate::score::{Baselines, Tally};
use crate::{BadRow, Errors, Model, Scores, Span};

/// Why a [`Stream`] cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The table cannot be read.
    #[error(transparent)]
    Table(#[from] olo_data::Error),
    /// The model refused a row.
    #[error("line {line}: {cause}")]
    Row {
        /// Where the row starts.
        line: u64,
        /// What is wrong with it.
        cause: BadRow,
    },
    /// A [`Checkpoint`] was altered, and no longer makes sense.
    #[error("the saved model is damaged")]
    Damaged,
}

/// All that is needed to go on with tomorrow's rows as if there had been no break. It is the model
/// file of `olo stream`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    format: Version<1>,
    schema: Schema,
    model: Model,
    baselines: Baselines,
}

impl Checkpoint {
    /// The model, for use on rows of your own.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The names and order of its features, and its classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

/// What happened in the rows of one [`Stream`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    format: Version<1>,
    /// Whether the labels are quantities or classes.
    pub task: Task,
    /// The column of labels. LIBSVM has none.
    pub target: Option<String>,
    /// The labels that count as 0 and as 1, once seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<[Option<String>; 2]>,
    /// The columns that the model uses.
    pub features: Vec<String>,
    /// The rows of data, each of which got a prediction.
    pub rows: u64,
    /// The rows that the model had learned from before this stream.
    pub earlier_rows: u64,
    /// What was skipped or absent.
    #[serde(flatten)]
    pub remarks: Remarks,
    /// None if no row had a label.
    pub errors: Option<Scores<Errors>>,
    /// The error over time, in at most 80 spans.
    pub curve: Vec<Span>,
}

/// Predicts each row of a table, then learns from its label, and keeps the score.
///
/// ```
/// use olo_stream::{Options, Stream};
///
/// let today = "hour,load,alarm\n1,0.2,no\n2,0.9,yes\n3,0.1,no\n4,0.8,yes\n";
/// let mut stream = Stream::new(today.as_bytes(), &Options::for_target("alarm"))?;
/// while stream.step()?.is_some() {}
/// assert_eq!(stream.summary().errors.unwrap().last_label.error, 0.75);
///
/// let tomorrow = "hour,load,alarm\n5,0.9,\n";
/// let mut stream = Stream::resume(stream.checkpoint(), tomorrow.as_bytes(), &Options::default())?;
/// assert!(stream.step()?.unwrap() > 0.5);
/// # Ok::<(), olo_stream::Error>(())
/// ```
pub struct Stream<'a> {
    table: Table<'a>,
    model: Model,
    baselines: Baselines,
    tally: Tally,
    rows: u64,
    earlier_rows: u64,
}

impl<'a> Stream<'a> {
    /// Starts a new model on the table in `source`.
    pub fn new(source: impl Read + 'a, options: &Options) -> Result<Self, Error> {
        // Otherwise the order of the columns would decide the rounding, and which are coupled.
        let mut options = options.clone();
        options.order_by_name = true;
        let table = Table::new(source, &options)?;
        let (task, features) = (table.task(), table.schema().features().len());
        Ok(Self::of(table, Model::new(task, features), Baselines::new(task)))
    }

    /// Goes on from `checkpoint` with the table in `source`, whose columns are matched by name.
    pub fn resume(
        checkpoint: Checkpoint,
        source: impl Read + 'a,
        options: &Options,
    ) -> Result<Self, Error> {
        let Checkpoint { schema, model, baselines, .. } = checkpoint;
        if (schema.task(), schema.features().len()) != (model.task(), model.features()) {
            return Err(Error::Damaged);
        }
        let mut options = options.clone();
        options.continues = Some(schema);
        Ok(Self::of(Table::new(source, &options)?, model, baselines))
    }

    fn of(table: Table<'a>, model: Model, baselines: Baselines) -> Self {
        let (tally, earlier_rows) = (Tally::new(model.task()), model.rows());
        Self { table, model, baselines, tally, rows: 0, earlier_rows }
    }

    /// The prediction for the next row, or none at the end. The row's label, if it has one, is
    /// learned afterwards. A row that is refused teaches the model nothing.
    pub fn step(&mut self) -> Result<Option<f64>, Error> {
        let Some(row) = self.table.next_row()? else { return Ok(None) };
        self.model.add_features(row.features.len() - self.model.features());
        let prediction = match row.label {
            Some(label) => self.model.learn(row.features, label),
            None => self.model.predict(row.features),
        };
        let prediction = prediction.map_err(|cause| Error::Row { line: row.line, cause })?;
        if !prediction.is_finite() {
            return Err(Error::Damaged);
        }
        if let Some(label) = row.label {
            let [last, mean] = self.baselines.learn(label);
            self.tally.add(label, [prediction, last, mean]);
        }
        self.rows += 1;
        Ok(Some(prediction))
    }

    /// What the rows so far mean.
    pub fn schema(&self) -> &Schema {
        self.table.schema()
    }

    /// The state after the rows so far.
    pub fn checkpoint(&self) -> Checkpoint {
        let (schema, mut model) = (self.table.schema().clone(), self.model.clone());
        // A refused LIBSVM row may have brought new indices.
        model.add_features(schema.features().len() - model.features());
        Checkpoint { format: Version, schema, model, baselines: self.baselines }
    }

    /// The account of the rows so far.
    pub fn summary(&self) -> Summary {
        let (schema, remarks) = (self.table.schema(), self.table.remarks().clone());
        let classes = schema.classes().map(|name| name.map(String::from));
        Summary {
            format: Version,
            task: schema.task(),
            target: schema.target().map(String::from),
            classes: (schema.task() == Task::Classification).then_some(classes),
            features: self.table.feature_columns(),
            rows: self.rows,
            earlier_rows: self.earlier_rows,
            remarks,
            errors: self.tally.errors(),
            curve: self.tally.curve(),
        }
    }
}
