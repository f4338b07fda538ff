//! Finds, loads and calls policies. All the engine's `unsafe` is here.
//!
//! A plugin is native code that the user chose to run, so it is trusted to keep the contract in `cirrosim.h`. What
//! can be checked is checked, and worker processes contain the rest.

pub mod cluster;
mod context;
mod descriptor;
mod instance;
mod library;
pub mod spot;
mod stdio;

pub use context::{Output, Value};
pub use descriptor::{ParamInfo, ParamKind, Plugin, Policy, PolicyInfo, Script};
pub use instance::{Instance, Setup};
pub use library::find_library;
pub use stdio::flush_c_output_by_line;

/// Text with its control characters spelled out, so that it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().flat_map(|c| if steers(c) { c.escape_default().collect() } else { vec![c] }).collect()
}
