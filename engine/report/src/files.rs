//! The report's files in a results folder.

use std::fs;
use std::path::{Path, PathBuf};

use cirrosim_experiment::{Error, Result, Results, write_atomically};

use crate::study::Study;
use crate::{csv, html};

/// Writes `runs.csv`, `summary.csv`, `charts/*.svg` and `report.html`, and returns the path of the last.
pub fn write(results: &Results, folder: &Path) -> Result<PathBuf> {
    let study = Study::new(results);
    write_atomically(&folder.join("runs.csv"), &csv::runs(results))?;
    write_atomically(&folder.join("summary.csv"), &csv::summary(results))?;

    let (page, charts) = (html::page(&study), folder.join("charts"));
    fs::create_dir_all(&charts).map_err(|cause| Error::writing(&charts, &cause))?;
    for (name, svg) in &page.charts {
        write_atomically(&charts.join(name), (stamp(name) + svg).as_bytes())?;
    }
    for entry in fs::read_dir(&charts).map_err(|cause| Error::writing(&charts, &cause))?.flatten() {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_stale = name.ends_with(".svg") && page.charts.iter().all(|(current, _)| *current != name);
        if is_stale && fs::read(&path).is_ok_and(|bytes| bytes.starts_with(stamp(&name).as_bytes())) {
            fs::remove_file(&path).map_err(|cause| Error::writing(&path, &cause))?;
        }
    }
    let path = folder.join("report.html");
    write_atomically(&path, page.html.as_bytes()).map(|()| path)
}

/// It holds the file's own name, so that a user's copy of a chart is never taken for a stale one.
fn stamp(name: &str) -> String {
    format!("<!-- {name}, made by cirrosim -->\n")
}
