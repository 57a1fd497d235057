//! CSV, TSV and their relatives.

use crate::cell::{Cell, CellReader, is_one_of};
use crate::columns::{Doubt, Role, Survey, assign_roles, decimal_mark};
use crate::error::excerpt;
use crate::header::Header;
use crate::lines::Lines;
use crate::record::Record;
use crate::table::{Current, Schema};
use crate::target::Target;
use crate::{Error, Fault, LeftOut, Options, Reason, Remarks, name};

const TOTALS: [&str; 4] = ["total", "totals", "total:", "grand total"];

/// The rows below a header that hold data, each with a cell for every column.
struct DataRows {
    header: Header,
    record: Record,
    /// The number of cells in the first row. Some programs end every row with a separator.
    usual_cells: Option<usize>,
}

impl DataRows {
    fn advance(&mut self, lines: &mut Lines, remarks: &mut Remarks) -> Result<bool, Error> {
        while self.record.read(lines, self.header.separator)? {
            let (record, columns) = (&self.record, self.header.names.len());
            let used = record.used_len();
            if used == 0 {
                remarks.empty_rows += 1;
            } else if self.is_comment() || self.repeats_header() {
                remarks.skipped_lines += 1;
            } else {
                let usual = *self.usual_cells.get_or_insert(record.len());
                let expected = [columns, self.header.cells, usual].contains(&record.len());
                if expected && used <= columns && columns <= record.len() {
                    return Ok(true);
                }
                let found = if used > columns { used } else { record.len() };
                return Err(Fault::Ragged { expected: columns, found }.at(record.line));
            }
            if !lines.may_look_further() {
                return Err(Fault::TooLong.at(record.line));
            }
        }
        Ok(false)
    }

    fn is_comment(&self) -> bool {
        let first = self.record.cell(0);
        first.starts_with(b"#")
            && (self.record.len() < self.header.names.len() || first.starts_with(b"# "))
            && self.record.used_len() < self.header.names.len().max(2)
    }

    /// Joining files with `cat` repeats the header, and its byte-order mark with it.
    fn repeats_header(&self) -> bool {
        let is_name = |(cell, name): (&[u8], &String)| {
            cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell) == name.as_bytes()
        };
        self.header.written
            && (2..=self.record.len()).contains(&self.header.names.len())
            && self.record.cells().zip(&self.header.names).all(is_name)
    }
}

pub(crate) struct Delimited {
    rows: DataRows,
    roles: Vec<Role>,
    doubts: Vec<Doubt>,
    reader: CellReader,
}

impl Delimited {
    /// Looks at the first rows, and leaves `lines` before them.
    pub fn open(
        lines: &mut Lines,
        header: Header,
        options: &Options,
        remarks: &mut Remarks,
    ) -> Result<(Self, Schema), Error> {
        let target =
            options.target_name().map(|name| name::find(&header.names, name)).transpose()?;
        let mut surveys = vec![Survey::default(); header.names.len()];
        let mut labels = Vec::new();
        lines.seek(header.first_row);
        let mut rows = DataRows { header, record: Record::default(), usual_cells: None };
        for _ in 0..options.look_ahead_rows() {
            if !lines.may_look_further() || !rows.advance(lines, &mut Remarks::default())? {
                break;
            }
            surveys.iter_mut().zip(rows.record.cells()).for_each(|(survey, cell)| survey.add(cell));
            labels.extend(target.map(|column| rows.record.cell(column).to_vec()));
        }
        let header = &rows.header;
        lines.start_reading_at(header.first_row);

        let (roles, features) = assign_roles(&header.names, &surveys, target, options)?;
        let schema = Schema {
            target: target.map(|column| header.names[column].clone()),
            features,
            blank: roles.iter().filter_map(Role::blank_feature).collect(),
            labels: Target::settle(&labels, options)?,
        };
        remarks.skipped_lines = header.titles;
        let mut doubts = Vec::new();
        for (column, role) in roles.iter().enumerate() {
            if let Role::LeftOut(reason) = *role {
                remarks.left_out.push(left_out(header, column, reason));
                let is_words = matches!(reason, Reason::Text | Reason::Date);
                if options.live && is_words && !surveys[column].has_numbers() {
                    doubts.push(Doubt::new(column, rows.record.line, rows.record.cell(column)));
                }
            }
        }
        let mark = options.decimal.or_else(|| decimal_mark(&surveys, &roles));
        let reader = CellReader::new(mark, header.separator);
        Ok((Self { rows, roles, doubts, reader }, schema))
    }

    /// Reads the next row into `current`; false at the end.
    pub fn advance(&mut self, lines: &mut Lines, current: &mut Current) -> Result<bool, Error> {
        if !self.rows.advance(lines, &mut current.remarks)? {
            return Ok(false);
        }
        current.line = self.rows.record.line;
        self.convert(current).map_err(|fault| fault.at(current.line))?;
        self.weigh_doubts()?;
        Ok(true)
    }

    /// The indices of the features that are still in use, in the order of their columns.
    pub fn features_in_use(&self) -> impl Iterator<Item = usize> {
        self.roles.iter().filter_map(|role| match *role {
            Role::Feature(index) | Role::Blank(index) => Some(index),
            Role::Target | Role::LeftOut(_) => None,
        })
    }

    fn weigh_doubts(&mut self) -> Result<(), Error> {
        let DataRows { header, record, .. } = &self.rows;
        for doubt in &mut self.doubts {
            doubt.add(record.cell(doubt.column));
            if doubt.was_a_slip() {
                let (column, cell) = (excerpt(&header.names[doubt.column]), doubt.cell.clone());
                return Err(Fault::NotANumber { column, cell }.at(doubt.line));
            }
        }
        self.doubts.retain(|doubt| !doubt.is_settled());
        Ok(())
    }

    fn convert(&mut self, current: &mut Current) -> Result<(), Fault> {
        let DataRows { header, record, .. } = &self.rows;
        for (column, role) in self.roles.iter_mut().enumerate() {
            let text = record.cell(column);
            let name = || excerpt(&header.names[column]);
            match *role {
                Role::Feature(index) | Role::Blank(index) => {
                    let value = match self.reader.read(text)? {
                        Cell::Number(value) => value,
                        Cell::Flag(set) => f64::from(set),
                        Cell::Missing => {
                            current.features[index] = f64::NAN;
                            current.remarks.missing_cells += 1;
                            continue;
                        }
                        Cell::Text if matches!(role, Role::Blank(_)) => {
                            let mut survey = Survey::default();
                            survey.add(text);
                            let reason =
                                survey.objection(&header.names[column]).unwrap_or(Reason::Text);
                            current.remarks.left_out.push(left_out(header, column, reason));
                            self.doubts.push(Doubt::new(column, record.line, text));
                            *role = Role::LeftOut(reason);
                            continue;
                        }
                        Cell::Text => {
                            return Err(Fault::NotANumber { column: name(), cell: excerpt(text) });
                        }
                    };
                    current.features[index] = value;
                    if matches!(role, Role::Blank(_)) {
                        *role = Role::Feature(index);
                        current.schema.blank.remove(&index);
                    }
                }
                Role::Target => {
                    current.label = current.schema.labels.read(text, &mut self.reader)?;
                }
                Role::LeftOut(Reason::Date | Reason::Text)
                    if column == 0 && is_one_of(text, &TOTALS) =>
                {
                    return Err(Fault::Totals { column: name() });
                }
                Role::LeftOut(_) => {}
            }
        }
        Ok(())
    }
}

fn left_out(header: &Header, column: usize, reason: Reason) -> LeftOut {
    let name = match header.names[column].as_str() {
        "" => format!("column {}", column + 1),
        name => name.to_owned(),
    };
    LeftOut { name, reason }
}
