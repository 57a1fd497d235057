//! What a caller can say about a table.

use crate::{DecimalMark, LOOK_AHEAD_ROWS, Schema, Task};

/// How to read a table. Whatever is left unset is found from the table itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The column of labels. LIBSVM needs none.
    pub target: Option<String>,
    /// Columns, or LIBSVM indices, that are not features.
    pub ignore: Vec<String>,
    /// By default, a target with two values is classified.
    pub task: Option<Task>,
    /// The class that is read as 1.
    pub positive: Option<String>,
    /// Needed only where every number is like `1,234`.
    pub decimal: Option<DecimalMark>,
    /// The columns have no names, and are called `1`, `2`, `3` and so on.
    pub no_header: bool,
    /// Rows arrive as they happen, so none may be waited for ahead of its turn. The first row then
    /// settles the columns' types, and the task must be given.
    pub live: bool,
    /// The features come in an order that follows from their names, and not from the columns'
    /// places. LIBSVM's always come as their indices first appear.
    pub order_by_name: bool,
    /// Read this table as the continuation of an earlier one: same features, task and classes.
    pub continues: Option<Schema>,
}

impl Options {
    /// The defaults, with the labels in the column `name`.
    pub fn for_target(name: impl Into<String>) -> Self {
        Self { target: Some(name.into()), ..Self::default() }
    }

    pub(crate) fn look_ahead_rows(&self) -> usize {
        if self.live { 1 } else { LOOK_AHEAD_ROWS }
    }

    pub(crate) fn target_name(&self) -> Option<&str> {
        self.target.as_deref().or(self.continues.as_ref().and_then(Schema::target))
    }
}
