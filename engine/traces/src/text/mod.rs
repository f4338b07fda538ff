//! From the bytes of a file to lines and JSON values.

pub(crate) mod json;
mod lines;
mod source;
mod utf16;
mod zstd;

pub(crate) use lines::Lines;
pub(crate) use source::Source;
