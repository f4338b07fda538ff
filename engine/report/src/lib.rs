//! Results for people: the terminal table, and what to distrust in it.

mod advice;
mod ranking;
mod table;
mod words;

pub use advice::advice;
pub use table::table;
pub use words::{counted, fixed};
