//! The files that a scenario names: read once, and digested so that a change to one is noticed.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Debug};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

use crate::document::{ONE_OR_MANY_TOKEN, PATH_TOKEN};
use crate::{Error, Result};

/// Ends the error of a run whose files did not stay as they were.
pub(crate) const CHANGED: &str = "changed while the experiment was running; repeat the command";

/// A file that exists. Results show it as written, and never with this machine's folders.
#[derive(Clone, Debug)]
pub(crate) struct FilePath {
    written: String,
    pub(crate) found: PathBuf,
}

impl FilePath {
    pub(crate) fn shown(&self) -> &str {
        without_root(&self.written)
    }
}

/// Of an absolute path, only the file's name.
pub(crate) fn without_root(text: &str) -> &str {
    let path = Path::new(text);
    path.file_name().and_then(|name| name.to_str()).filter(|_| path.has_root()).unwrap_or(text)
}

impl Serialize for FilePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.shown())
    }
}

impl<'de> Deserialize<'de> for FilePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<FilePath, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = FilePath;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a path in double quotes")
            }
            fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> std::result::Result<FilePath, A::Error> {
                let (written, found) = Deserialize::deserialize(de::value::SeqAccessDeserializer::new(parts))?;
                Ok(FilePath { written, found })
            }
        }
        deserializer.deserialize_newtype_struct(PATH_TOKEN, Visitor)
    }
}

/// One file, or a list of the parts of one.
#[derive(Clone, Debug)]
pub(crate) struct FileParts(pub(crate) Vec<FilePath>);

impl Serialize for FileParts {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.serialize(serializer),
            parts => parts.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for FileParts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<FileParts, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = FileParts;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a path in double quotes, or a list of them")
            }
            fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> std::result::Result<FileParts, A::Error> {
                Deserialize::deserialize(de::value::SeqAccessDeserializer::new(parts)).map(FileParts)
            }
        }
        deserializer.deserialize_newtype_struct(ONE_OR_MANY_TOKEN, Visitor)
    }
}

/// A file as it was when it was digested. Task traces and a policy's files are read anew in every run.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) path: FilePath,
    stamp: Option<(u64, SystemTime)>,
    digest: String,
}

impl Snapshot {
    pub(crate) fn is_current(&self) -> bool {
        let is_untouched = self.stamp.is_some() && self.stamp == stamp(&self.path.found);
        is_untouched || digest_file(&self.path.found).is_ok_and(|digest| digest == self.digest)
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// What has been read so far. The cells of a sweep mostly name the same files.
#[derive(Default)]
pub(crate) struct Files {
    cache: HashMap<(TypeId, String), Arc<dyn Any + Send + Sync>>,
    /// Every file that any cell has used, with its digest.
    pub(crate) found: BTreeMap<PathBuf, String>,
    /// The name and digest of each file that the current cell uses.
    pub(crate) used: Vec<(String, String)>,
    /// The files digested since this was last emptied.
    pub(crate) watched: Vec<Arc<Snapshot>>,
    /// What the user should know about the current cell's files.
    pub(crate) warnings: Vec<String>,
}

impl Files {
    /// Reads a file, unless it has been read into the same type with the same `settings`.
    pub(crate) fn load<T: Any + Send + Sync>(
        &mut self,
        path: &FilePath,
        settings: &impl Debug,
        read: impl FnOnce(&mut Files) -> Result<T>,
    ) -> Result<Arc<T>> {
        self.record(path)?;
        self.cached(format!("{:?} {settings:?}", path.found), read)
    }

    /// Notes that the current cell depends on a file.
    pub(crate) fn record(&mut self, path: &FilePath) -> Result<()> {
        let entry = (path.shown().to_string(), self.digest(path)?);
        if !self.used.contains(&entry) {
            self.used.push(entry);
        }
        Ok(())
    }

    pub(crate) fn digest(&mut self, path: &FilePath) -> Result<String> {
        let take = |_: &mut Files| {
            Ok(Snapshot { stamp: stamp(&path.found), digest: digest_file(&path.found)?, path: path.clone() })
        };
        let snapshot = self.cached(format!("{:?}", path.found), take)?;
        self.found.insert(path.found.clone(), snapshot.digest.clone());
        self.watched.push(snapshot.clone());
        Ok(snapshot.digest.clone())
    }

    /// Passes on what a reader has to say about a file.
    pub(crate) fn warn(&mut self, path: &FilePath, warnings: &[String]) {
        self.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", path.shown())));
    }

    fn cached<T: Any + Send + Sync>(
        &mut self,
        key: String,
        make: impl FnOnce(&mut Files) -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = (TypeId::of::<T>(), key);
        if let Some(known) = self.cache.get(&key).and_then(|known| known.clone().downcast().ok()) {
            return Ok(known);
        }
        let made = Arc::new(make(self)?);
        self.cache.insert(key, made.clone());
        Ok(made)
    }
}

/// SHA-256, as `sha256sum` prints it.
pub(crate) fn digest_file(path: &Path) -> Result<String> {
    let failed = |cause| Error::reading(path, &cause);
    let (mut file, mut hasher, mut buffer) =
        (std::fs::File::open(path).map_err(failed)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer).map_err(failed)? {
            0 => return Ok(hex(&hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
