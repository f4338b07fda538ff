//! UTF-16 in, UTF-8 out.

use std::io::{self, Cursor, Read};

pub(super) struct Utf16<R> {
    bytes: R,
    big_endian: bool,
    decoded: Cursor<Vec<u8>>,
    /// The first half of a pair that a chunk cut in two.
    held: Option<u16>,
}

impl<R: Read> Utf16<R> {
    pub(super) fn new(bytes: R, big_endian: bool) -> Utf16<R> {
        Utf16 { bytes, big_endian, decoded: Cursor::default(), held: None }
    }

    fn decode_chunk(&mut self) -> io::Result<()> {
        const CHUNK: u64 = 1 << 14;
        let mut chunk = Vec::new();
        let full = self.bytes.by_ref().take(CHUNK).read_to_end(&mut chunk)? as u64 == CHUNK;
        let (pairs, []) = chunk.as_chunks() else {
            return Err(io::Error::other("it ends in the middle of a UTF-16 character"));
        };
        let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units: Vec<u16> = self.held.take().into_iter().chain(pairs.iter().copied().map(unit)).collect();
        self.held = units.pop_if(|last| full && (0xd800..0xdc00).contains(last));
        self.decoded = Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        Ok(())
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decode_chunk()?;
        }
        self.decoded.read(buffer)
    }
}
