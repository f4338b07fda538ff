//! Errors that name the place, the cause and the fix.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cirrosim_host::printable;

pub type Result<T> = std::result::Result<T, Error>;

/// Text that a user wrote: a file, or an argument.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) folders: Folders,
}

/// Where the paths in a text are looked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Folders {
    /// Where the relative ones start, in order.
    pub(crate) starts: Vec<PathBuf>,
    pub(crate) mirror: Option<crate::Mirror>,
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

impl Place {
    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }
}

#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    message: String,
    place: Option<Place>,
    notes: Vec<String>,
    help: Option<String>,
    bad_input: bool,
}

impl Error {
    /// A fault in what the user gave.
    pub fn input(message: impl Into<String>) -> Error {
        Error(Box::new(Parts { message: message.into(), place: None, notes: vec![], help: None, bad_input: true }))
    }

    /// Good input that could not be carried through.
    pub fn failure(message: impl Into<String>) -> Error {
        Error(Box::new(Parts { bad_input: false, ..*Error::input(message).0 }))
    }

    pub fn reading(path: &Path, cause: &std::io::Error) -> Error {
        Error::input(format!("cannot read {}: {cause}", path.display())).help("check the path and its permissions")
    }

    pub fn writing(path: &Path, cause: &std::io::Error) -> Error {
        Error::failure(format!("cannot write {}: {cause}", path.display()))
            .help("check the path and the free space, then repeat the command; runs that were saved are not done again")
    }

    pub fn help(mut self, help: impl Into<String>) -> Error {
        self.0.help = Some(help.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Error {
        self.0.notes.push(note.into());
        self
    }

    /// Names the nearest of the valid names if one is near, and else lists them.
    pub fn suggest<'a>(self, found: &str, valid: impl IntoIterator<Item = &'a str>) -> Error {
        let valid: Vec<&str> = valid.into_iter().collect();
        let plain = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
        let found = plain(&found.chars().take(100).collect::<String>());
        let likeness = |name: &str| {
            let name = plain(name);
            let contained = found.len().min(name.len()) >= 3 && (name.contains(&found) || found.contains(&name));
            strsim::normalized_damerau_levenshtein(&found, &name).max(if contained { 0.6 } else { 0.0 })
        };
        let nearest = valid.iter().rev().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
        match nearest {
            Some((likeness, name)) if likeness >= 0.6 => self.help(format!("did you mean `{name}`?")),
            Some(_) => self.help(format!("the choices are `{}`", valid.join("`, `"))),
            None => self.help("there are none to choose from; remove it"),
        }
    }

    /// Sets the place, unless a more exact one is known.
    pub(crate) fn at(mut self, place: &Place) -> Error {
        self.0.place.get_or_insert_with(|| place.clone());
        self
    }

    pub fn is_bad_input(&self) -> bool {
        self.0.bad_input
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For a terminal, with the offending text underlined.
    pub fn render(&self, colour: bool) -> String {
        let lines = |text: &str| text.lines().map(|line| shorten(&printable(line))).collect::<Vec<_>>().join("\n");
        let mut group = Group::with_title(Level::ERROR.secondary_title(lines(&self.0.message)));
        if let Some(place) = &self.0.place {
            // The first line of a long value is enough to find it.
            let range =
                place.range.start..place.range.start + place.text().find(['\r', '\n']).unwrap_or(place.range.len());
            // The renderer escapes only ASCII controls. The stand-in for the others is as long, so the range still fits.
            let text = place.source.text.replace(|c: char| c.is_control() && !c.is_ascii(), "¿");
            let snippet = Snippet::source(text).path(printable(&place.source.name));
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(range)));
        }
        group = group.elements(self.0.notes.iter().map(|note| Level::NOTE.message(lines(note))));
        group = group.elements(self.0.help.iter().map(|help| Level::HELP.message(lines(help))));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

fn shorten(line: &str) -> String {
    line.char_indices().nth(1000).map_or(line.into(), |(end, _)| format!("{}...", &line[..end]))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}

impl From<cirrosim_traces::Error> for Error {
    fn from(error: cirrosim_traces::Error) -> Error {
        Error(Box::new(Parts { help: error.help, ..*Error::input(error.message).0 }))
    }
}
