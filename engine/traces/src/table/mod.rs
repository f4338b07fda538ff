//! Any file of rows and columns, with what its first rows show about each column.

mod columns;
mod delimited;
pub(crate) mod name;
mod notation;
mod numbers;
mod records;
mod row;
mod screen;
mod select;
mod times;

use std::ops::ControlFlow;
use std::path::Path;

use crate::account::{Account, Unused};
use crate::cell::{Class, same_label};
use crate::error::quoted;
use crate::text::json::Flow;
use crate::text::{Lines, Source};
use crate::{Error, Options};
use delimited::Delimited;
use name::Name;
pub(crate) use numbers::Numbers;
use records::Records;
pub(crate) use row::{Delimiter, Row};
use screen::Captions;
pub(crate) use times::{Bare, Times};

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 2 << 20;
/// One faulty row in so many is the most that is skipped.
const ROWS_PER_FAULT: u64 = 50;

type Visit<'a> = &'a mut dyn FnMut(&Row) -> Flow;

enum Form {
    Delimited(Delimited),
    Records(Records),
}

pub(crate) struct Table<'a> {
    source: Source,
    form: Form,
    pub(crate) options: &'a Options,
    /// One for each column, all empty if there is no header.
    pub(crate) names: Vec<Name>,
    /// What most of each column's cells in the sample are.
    pub(crate) classes: Vec<Class>,
    /// The first rows.
    pub(crate) sample: Vec<Row>,
}

impl<'a> Table<'a> {
    pub(crate) fn open(source: Source, options: &'a Options) -> Result<Table<'a>, Error> {
        let (form, names) = if source.is_json {
            let records = Records::sniff(&source)?;
            let mut names: Vec<Name> = records.keys.iter().map(|key| Name::new(key)).collect();
            names.resize(records.width, Name::default());
            (Form::Records(records), names)
        } else {
            let layout = Delimited::sniff(&source)?;
            let name = |column| {
                let mut name = layout.header.as_ref().map(|row| Name::new(row.cell(column))).unwrap_or_default();
                name.unit = name.unit.or_else(|| Name::new(layout.units.as_ref()?.cell(column)).unit);
                name
            };
            let names = (0..layout.width).map(name).collect();
            (Form::Delimited(layout), names)
        };
        let mut table = Table { source, form, options, names, classes: Vec::new(), sample: Vec::new() };
        let (mut sample, mut bytes) = (Vec::new(), 0);
        table.peruse(|row| {
            bytes += row.cells().map(|cell| cell.len() + 8).sum::<usize>();
            sample.push(row.clone());
            sample.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES
        })?;
        table.classes = classes_of(sample.iter(), table.names.len());
        table.sample = sample;
        if table.sample.is_empty() {
            // With no row to judge the columns by, what is wrong with the rows says the most.
            table.classes.fill(Class::Number);
            table.read(&mut Account::default(), |_| Ok(()))?;
        }
        Ok(table)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.source.path
    }

    pub(crate) fn width(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn has_header(&self) -> bool {
        self.names.iter().any(|name| !name.written.is_empty())
    }

    pub(crate) fn delimiter(&self) -> Option<Delimiter> {
        match &self.form {
            Form::Delimited(layout) => Some(layout.delimiter),
            Form::Records(_) => None,
        }
    }

    /// Describes the file, as a named format or else as what it is on the surface.
    pub(crate) fn format(&self, name: Option<&str>) -> String {
        let surface = match &self.form {
            Form::Records(records) if records.list.eq_ignore_ascii_case("SpotPriceHistory") => "AWS CLI JSON",
            Form::Records(_) => "JSON records",
            _ if self.sample.first().is_some_and(|row| same_label(row.cell(0), "SPOTPRICEHISTORY")) => "AWS CLI text",
            _ if self.has_header() => "table with a header",
            _ => "table without a header",
        };
        let delimiter = self.delimiter().map(|delimiter| format!("separated by {}", delimiter.name()));
        let parts = [name.unwrap_or(surface)].into_iter().chain(delimiter.as_deref());
        parts.chain(self.source.wrapping.iter().copied()).collect::<Vec<_>>().join(", ")
    }

    /// What follows a label in the lines above the rows.
    pub(crate) fn comment_after(&self, label: &str) -> Result<Option<String>, Error> {
        let (mut lines, mut line) = (Lines::new(&self.source)?, String::new());
        while self.sample.first().is_some_and(|row| lines.number < row.line) && lines.append_to(&mut line)? {
            if let Some((_, rest)) = line.split_once(label) {
                return Ok(Some(rest.trim().into()));
            }
            line.clear();
        }
        Ok(None)
    }

    /// Shows `look` the well-formed rows for as long as it returns true.
    pub(crate) fn peruse(&self, mut look: impl FnMut(&Row) -> bool) -> Result<(), Error> {
        self.walk(&mut |row| {
            Ok(if self.screen(row).is_err() || look(row) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })
    }

    /// Hands each selected row to `take`, and accounts for all rows.
    pub(crate) fn read(
        &self,
        account: &mut Account,
        mut take: impl FnMut(&Row) -> Result<(), Unused>,
    ) -> Result<(), Error> {
        let (mut sound, mut faults, mut first_fault) = (0, 0, None);
        let header_line = match &self.form {
            Form::Delimited(layout) => layout.header.as_ref().map(|header| header.line),
            Form::Records(_) => None,
        };
        let (mut any_selected, mut captions) = (false, Captions::default());
        self.walk(&mut |row| {
            let outcome = self.screen(row).and_then(|()| self.select(row)).and_then(|()| {
                any_selected = true;
                take(row)
            });
            sound += u64::from(matches!(outcome, Ok(()) | Err(Unused::Lacking(_))));
            self.watch_for_second_table(row, &outcome, &mut captions)?;
            match outcome {
                Ok(()) => account.used += 1,
                Err(_) if Some(row.line) == header_line => {}
                Err(Unused::Expected(reason)) => account.skip(reason, 1, Some(row.line), true),
                Err(Unused::Lacking(reason)) => account.skip(reason, 1, Some(row.line), false),
                Err(Unused::Faulty(reason, text)) => {
                    faults += 1;
                    account.skip(reason, 1, Some(row.line), false);
                    first_fault.get_or_insert((row.line, reason, text));
                }
                Err(Unused::Fatal(error)) => return Err(*error),
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if matches!(&self.form, Form::Records(records) if records.cut_short.get()) {
            account.caution("the file has a NextToken, so it is only one page of the history");
        }
        if !any_selected && !self.options.select.is_empty() && !self.sample.is_empty() {
            return Err(self.nothing_selected());
        }
        match first_fault {
            Some((line, reason, text)) if faults * ROWS_PER_FAULT > sound + faults => {
                let share = format!("{faults} of {} rows cannot be read", sound + faults);
                Err(Error::at_line(self.path(), line, format!("{reason}: {} ({share})", quoted(&text))).help(
                    "mend or remove such rows; if the wrong column is being read, name the right one in `columns`",
                ))
            }
            _ => Ok(()),
        }
    }

    fn walk(&self, visit: Visit) -> Result<(), Error> {
        match &self.form {
            Form::Delimited(layout) => layout.walk(&self.source, visit),
            Form::Records(records) => records.walk(&self.source, visit),
        }
    }
}

/// The commonest class in each column, not counting missing values.
fn classes_of<'r>(rows: impl Iterator<Item = &'r Row>, width: usize) -> Vec<Class> {
    const CLASSES: [Class; 4] = [Class::Text, Class::Duration, Class::Date, Class::Number];
    let mut counts = vec![[0; CLASSES.len()]; width];
    for row in rows {
        for (cell, counts) in row.cells().zip(&mut counts) {
            let class = Class::of(cell);
            if let Some(index) = CLASSES.iter().position(|&other| other == class) {
                counts[index] += 1;
            }
        }
    }
    let commonest = |counts: [usize; 4]| CLASSES.into_iter().zip(counts).max_by_key(|&(_, count)| count);
    let class = |counts| commonest(counts).filter(|&(_, count)| count > 0).map_or(Class::Missing, |(class, _)| class);
    counts.into_iter().map(class).collect()
}
