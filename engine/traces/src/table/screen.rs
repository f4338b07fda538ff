//! Tells the rows of a text file from what stands around and between them.

use super::name::Name;
use super::{Delimiter, Form, Row, Table};
use crate::Error;
use crate::account::Unused;
use crate::cell::Class;
use crate::error::quoted;

const ABOVE: &str = "above the table";
const HEADER: &str = "repeats the header";
const NOT_A_ROW: &str = "text that is not a row";

/// The lines of text met so far that may name a table.
#[derive(Default)]
pub(super) struct Captions {
    above_first: Vec<Row>,
    /// The last line, if it was a lone cell that the first table did not have above it.
    fresh: Option<String>,
}

impl Table<'_> {
    /// Turns away what is not a row of the table's shape.
    pub(super) fn screen(&self, row: &Row) -> Result<(), Unused> {
        let Form::Delimited(layout) = &self.form else { return Ok(()) };
        if row.line < layout.first_line {
            // With no header to mark the start, a title with a number in it cannot be told from a faulty row.
            let doubtful = layout.header.is_none()
                && row.len() == layout.width
                && row.cells().any(|cell| Class::of(cell).is_value());
            return Err(if doubtful { Unused::Lacking(NOT_A_ROW) } else { Unused::Expected(ABOVE) });
        }
        if layout.header.as_ref().is_some_and(|header| header.same_cells(row)) {
            return Err(Unused::Expected(HEADER));
        }
        if !row.cells().any(|cell| cell.contains(char::is_alphanumeric)) {
            return Err(Unused::Expected("a rule between rows"));
        }
        // Between blanks, an empty cell cannot be seen and shifts the others.
        let short = row.len() < layout.width && layout.delimiter == Delimiter::Blanks;
        if !short && row.filled() <= layout.width {
            Ok(())
        } else if row.cells().zip(&self.classes).any(|(cell, class)| class.is_value() && Class::of(cell).is_value()) {
            let reason =
                if short { "fewer cells than the table has columns" } else { "more cells than the table has columns" };
            Err(Unused::Faulty(reason, row.cells().collect::<Vec<_>>().join(" | ")))
        } else {
            Err(Unused::Lacking(NOT_A_ROW))
        }
    }

    /// Downloads may be joined end to end, but a table with another header or title holds something else.
    pub(super) fn watch_for_second_table(
        &self,
        row: &Row,
        outcome: &Result<(), Unused>,
        captions: &mut Captions,
    ) -> Result<(), Error> {
        let caption = captions.fresh.take();
        let is_header = || !row.has_digits() && row.cells().filter(|cell| Name::new(cell).is_known()).count() >= 2;
        let cause = match (outcome, caption) {
            (Ok(()), _) => return Ok(()),
            (Err(Unused::Expected(ABOVE)), _) => {
                captions.above_first.extend((captions.above_first.len() < 50).then(|| row.clone()));
                return Ok(());
            }
            (Err(Unused::Expected(HEADER)), None) => return Ok(()),
            (Err(Unused::Expected(HEADER)), Some(caption)) => {
                format!("a second table begins, under {}", quoted(&caption))
            }
            _ if is_header() => "a header that the rows above it do not have".into(),
            (Err(Unused::Lacking(_)), _) => {
                let is_fresh = row.filled() == 1 && !captions.above_first.iter().any(|title| title.same_cells(row));
                captions.fresh = is_fresh.then(|| row.cell(0).into());
                return Ok(());
            }
            _ => return Ok(()),
        };
        Err(Error::at_line(self.path(), row.line, cause)
            .help("keep one table in a file, with no rows above its header"))
    }
}
