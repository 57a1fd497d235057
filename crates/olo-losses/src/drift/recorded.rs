//! A path read from a file, in which row `t` is `u_t`.

use std::sync::Arc;

use olo_core::InvalidParameter;
use olo_data::{Dataset, DecimalMark, Options};

use super::blocks::Blocks;
use super::path::Points;
use crate::data_file::check_horizon;
use crate::{DataFile, Setting};

pub fn table(
    file: &DataFile,
    ignore: &[String],
    decimal: Option<DecimalMark>,
) -> Result<Arc<Dataset>, InvalidParameter> {
    let mut options = Options::default();
    (options.ignore, options.decimal) = (ignore.to_vec(), decimal);
    file.parsed(&options, |bytes| Dataset::points(bytes, &options))
}

/// The first `horizon` rows.
pub fn points(table: &Dataset, setting: &Setting) -> Result<Points, InvalidParameter> {
    let &Setting { horizon, dimension, .. } = setting;
    let columns = table.schema().features().len();
    if columns != dimension {
        let problem = format!(
            "has {columns} columns of numbers, but the dimension is {dimension}; `ignore` names \
             columns that are not coordinates"
        );
        return Err(InvalidParameter::new("file", problem));
    }
    check_horizon(horizon, table.rows().len())?;
    let points = table.rows().take(horizon as usize).map(|(point, _)| point.to_vec()).collect();
    Ok(Points { points, blocks: Blocks::new(horizon, horizon)? })
}
