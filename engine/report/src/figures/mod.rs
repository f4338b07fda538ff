//! Which charts a report has, what goes into them, and their captions.

pub(crate) mod cell;
pub(crate) mod maps;
pub(crate) mod series;
pub(crate) mod sweep;
pub(crate) mod timeline;

use crate::svg::lines::Line;
use crate::svg::{Canvas, Pen};
use crate::words::listed;

pub(crate) struct Figure {
    /// Words that its file is named after.
    pub(crate) name: String,
    pub(crate) title: String,
    /// Raw text, with labels between backticks.
    pub(crate) caption: String,
    pub(crate) canvas: Canvas,
}

/// Names the lines that hide one another, for a caption.
fn coinciding(lines: &[Line]) -> String {
    let lines: Vec<&Line> = lines.iter().filter(|line| line.pen != Pen::OTHER).collect();
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        let is_same = |other: &&&Line| other.points == line.points;
        if lines.iter().filter(is_same).count() > 1 && !lines[..index].iter().any(|other| is_same(&other)) {
            text += &format!(" {} coincide.", listed(lines.iter().filter(is_same).map(|line| line.name.as_str())));
        }
    }
    text
}
