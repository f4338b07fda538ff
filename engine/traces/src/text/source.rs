//! Opens a file, unpacks it and takes off its encoding, as its first bytes say.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::utf16::Utf16;
use super::zstd::Zstd;
use crate::{Error, limits};

type Bytes = Box<dyn Read>;

/// Files that are no text, by their first bytes, and what to do about each.
const FOREIGN: [(&[u8], &str, &str); 9] = [
    (b"PK\x03\x04", "a zip archive or a spreadsheet workbook", "unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet workbook", "save the sheet as CSV"),
    (b"BZh9", "compressed with bzip2", "unpack it; gzip and zstd are read as they are"),
    (b"\xfd7zXZ", "compressed with xz", "unpack it; gzip and zstd are read as they are"),
    (b"7z\xbc\xaf", "a 7-Zip archive", "unpack it"),
    (b"PAR1", "in the Parquet format", "export it as CSV"),
    (b"\xff\xfe\0\0", "in UTF-32", "save it as UTF-8"),
    (b"version https://git-lfs", "a Git LFS pointer, not the data", "fetch the data with `git lfs pull`"),
    (b"<!DOCTYPE", "a web page", "download the raw file, not the page that shows it"),
];

/// A text file that can be read from the top any number of times.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// The compression and the encoding, if there is anything to say about them.
    pub(crate) wrapping: Vec<&'static str>,
    pub(crate) is_json: bool,
}

impl Source {
    pub(crate) fn new(path: &Path) -> Result<Source, Error> {
        let mut source = Source { path: path.into(), wrapping: Vec::new(), is_json: false };
        let (bytes, wrapping) = source.unwrap()?;
        let (start, _) = peek(bytes, 4096).map_err(|cause| source.unreadable(cause))?;
        let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
        // A title in brackets is no JSON.
        source.is_json = matches!(
            (marks.next(), marks.next()),
            (Some(b'{'), _) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"' | b'0'..=b'9'))
        );
        source.wrapping = wrapping;
        Ok(source)
    }

    pub(crate) fn open(&self) -> Result<impl BufRead + use<>, Error> {
        Ok(BufReader::with_capacity(1 << 16, self.unwrap()?.0))
    }

    pub(crate) fn unreadable(&self, cause: io::Error) -> Error {
        let help = match cause.kind() {
            io::ErrorKind::NotFound => "check the path; in a scenario it is relative to the scenario's file",
            io::ErrorKind::PermissionDenied => "check the file's permissions",
            io::ErrorKind::FileTooLarge => "if it really is a trace, unpack it first",
            _ => "the file may be damaged or cut short; fetch it again",
        };
        Error::in_file(&self.path, format!("cannot be read: {cause}")).help(help)
    }

    fn unwrap(&self) -> Result<(Bytes, Vec<&'static str>), Error> {
        let unreadable = |cause| self.unreadable(cause);
        // Opening a pipe would block, so look first.
        let metadata = self.path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Error::in_file(&self.path, "is not a regular file")
                .help("name a file: a trace is read more than once, so it cannot be a folder, a pipe or a device"));
        }
        let mut wrapping = Vec::new();
        let packed = Rc::new(Cell::new(0));
        let mut bytes: Bytes = Box::new(Counted(File::open(&self.path).map_err(unreadable)?, packed.clone()));
        let mut start;
        loop {
            (start, bytes) = peek(bytes, 512).map_err(unreadable)?;
            // Browsers sometimes pack a packed download again.
            let (name, unpacked): (_, Bytes) = match start[..] {
                _ if wrapping.len() == 2 => break,
                [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(bytes))),
                [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                    ("zstd", Box::new(Zstd::new(BufReader::new(bytes))))
                }
                _ => break,
            };
            wrapping.push(name);
            bytes = Box::new(Limited { bytes: unpacked, read: 0, packed: packed.clone() });
        }
        let tar = start.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ");
        let foreign = FOREIGN.iter().find(|(mark, ..)| start.starts_with(mark)).map(|&(_, what, help)| (what, help));
        if let Some((what, help)) = foreign.or(tar.then_some(("a tar archive", "unpack it"))) {
            return Err(Error::in_file(&self.path, format!("is {what}")).help(help));
        }
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, _, 0, ..] | [0, 1..=255, 0, _, ..] = start[..] {
            wrapping.push("UTF-16");
            let big_endian = start[0] == 0 || start.starts_with(b"\xfe\xff");
            (start, bytes) = peek(Box::new(Utf16::new(BufReader::new(bytes), big_endian)), 3).map_err(unreadable)?;
        }
        if start.starts_with("\u{feff}".as_bytes()) {
            bytes.read_exact(&mut [0; 3]).map_err(unreadable)?;
        }
        Ok((bytes, wrapping))
    }
}

/// The first bytes, and a reader that still begins with them.
fn peek(mut bytes: Bytes, count: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// A file, and the number of bytes read from it.
struct Counted(File, Rc<Cell<u64>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(|total| total + count as u64))
    }
}

struct Limited {
    bytes: Bytes,
    read: u64,
    packed: Rc<Cell<u64>>,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.read += count as u64;
        let limit = limits::unpacked(self.packed.get());
        if self.read > limit {
            let (packed, limit) = (self.packed.get() >> 10, limit >> 20);
            let cause = format!("its first {packed} KiB unpack to more than {limit} MiB, which is past the limit");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        Ok(count)
    }
}
