//! Streams the lists in a JSON file, so that memory does not follow the file's size.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};
use std::ops::ControlFlow;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::Source;
use crate::error::quoted;
use crate::{Error, limits};

/// A piece of a file that holds one JSON document, or several in a row.
pub(crate) enum Piece<'a> {
    /// An item of a document that is a list, or of the list that a document has under `key`.
    Item { key: &'a str, value: Value },
    /// What a document that is an object holds besides lists. It follows the items.
    Rest { fields: Map<String, Value> },
}

pub(crate) type Flow = Result<ControlFlow<()>, Error>;

/// Calls `visit` with each piece and the line on which it ends.
pub(crate) fn walk(source: &Source, visit: &mut dyn FnMut(Piece, u64) -> Flow) -> Result<(), Error> {
    let place = Place { line: Cell::new(1), bytes: Cell::new(0) };
    let mut parser = serde_json::Deserializer::from_reader(Metered { bytes: source.open()?, place: &place });
    let mut walker = Walker { visit, place: &place, stopped: None };
    let cause = loop {
        match (Part { walker: &mut walker, key: None }).deserialize(&mut parser) {
            Err(cause) => break cause,
            Ok(_) if parser.end().is_ok() => return Ok(()),
            Ok(_) => {}
        }
    };
    if let Some(outcome) = walker.stopped {
        outcome
    } else if place.bytes.get() > limits::LINE {
        let cause = format!("a JSON record is longer than the limit of {} MiB", limits::LINE >> 20);
        Err(Error::at_line(&source.path, place.line.get(), cause).help("give a list of small records"))
    } else if cause.is_io() {
        Err(source.unreadable(cause.into()))
    } else {
        Err(Error::in_file(&source.path, format!("is not valid JSON: {cause}"))
            .help("mend it there, or fetch it again if it was cut short"))
    }
}

struct Place {
    line: Cell<u64>,
    /// Read since the last piece.
    bytes: Cell<usize>,
}

struct Metered<'a, R> {
    bytes: R,
    place: &'a Place,
}

impl<R: io::BufRead> Read for Metered<'_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(&byte), Some(first)) = (self.bytes.fill_buf()?.first(), buffer.first_mut()) else { return Ok(0) };
        self.place.bytes.update(|bytes| bytes + 1);
        if self.place.bytes.get() > limits::LINE {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.place.line.update(|line| line + u64::from(byte == b'\n'));
        self.bytes.consume(1);
        *first = byte;
        Ok(1)
    }
}

struct Walker<'a> {
    visit: &'a mut dyn FnMut(Piece, u64) -> Flow,
    place: &'a Place,
    /// Why the visitor ended the walk. The parser can only be left by an error of its own type.
    stopped: Option<Result<(), Error>>,
}

impl Walker<'_> {
    fn emit<E: de::Error>(&mut self, piece: Piece) -> Result<(), E> {
        self.place.bytes.set(0);
        match (self.visit)(piece, self.place.line.get()) {
            Ok(ControlFlow::Continue(())) => Ok(()),
            outcome => {
                self.stopped = Some(outcome.map(drop));
                Err(E::custom("stopped"))
            }
        }
    }
}

/// A document, or its value under `key`. It yields whatever it has not emitted.
struct Part<'a, 'b> {
    walker: &'a mut Walker<'b>,
    key: Option<&'a str>,
}

impl<'de> DeserializeSeed<'de> for Part<'_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Option<Value>, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($kind:ty)),*) => {$(
        fn $method<E: de::Error>(self, value: $kind) -> Result<Option<Value>, E> {
            self.key.map(|_| Some(value.into())).ok_or_else(|| E::custom("expected an object or a list"))
        }
    )*};
}

impl<'de> Visitor<'de> for Part<'_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E: de::Error>(self) -> Result<Option<Value>, E> {
        Ok(Some(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Option<Value>, A::Error> {
        while let Some(value) = items.next_element()? {
            self.walker.emit(Piece::Item { key: self.key.unwrap_or_default(), value })?;
        }
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Option<Value>, A::Error> {
        let mut fields = Map::new();
        let mut lists = BTreeSet::new();
        while let Some(key) = entries.next_key::<String>()? {
            if fields.contains_key(&key) || lists.contains(&key) {
                return Err(de::Error::custom(format!("the key {} is repeated", quoted(&key))));
            } else if fields.len() + lists.len() >= limits::COLUMNS {
                return Err(de::Error::custom(format!("an object has more than {} keys", limits::COLUMNS)));
            }
            let value = match self.key {
                Some(_) => Some(entries.next_value()?),
                None => entries.next_value_seed(Part { walker: self.walker, key: Some(&key) })?,
            };
            match value {
                Some(value) => drop(fields.insert(key, value)),
                None => drop(lists.insert(key)),
            }
        }
        if self.key.is_some() {
            return Ok(Some(Value::Object(fields)));
        }
        self.walker.emit(Piece::Rest { fields })?;
        Ok(None)
    }
}
