//! `cirrosim reproduce`.

use std::path::PathBuf;

use cirrosim_experiment::{Error, Experiment, Inputs, Result, Results, Run, Runtime, merge};
use cirrosim_report::counted;

use crate::report::MOST_FAILURES_SHOWN;
use crate::run::Execution;
use crate::{Exit, console};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder that `cirrosim run --out` wrote. Any plugins in it are run, with your rights
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    execution: Execution,
}

pub(crate) fn run(Arguments { folder, execution }: Arguments, runtime: &Runtime) -> Result<Exit> {
    let inputs = Inputs::read(&folder)?;
    let stored = merge(std::slice::from_ref(&folder))?;
    if execution.out.as_ref().is_some_and(|out| out.canonicalize().ok() == folder.canonicalize().ok()) {
        return Err(Error::input("in their own folder the runs would be reused, and not done again")
            .help("give `--out` another folder, or leave it out"));
    }
    inputs.doubts().iter().for_each(|doubt| console::warn(doubt));
    let experiment = Experiment::new(inputs.request(), execution.catalog(runtime))?;
    experiment.warnings.iter().for_each(|warning| console::warn(warning));
    let folder = folder.to_string_lossy();
    let (again, exit) = execution.run(&experiment, &format!("cirrosim reproduce {}", console::quoted(&folder)))?;

    let differences: Vec<_> = again.runs.iter().filter_map(|run| difference(&stored, run)).collect();
    let all = counted(again.runs.len(), "run");
    if !differences.is_empty() {
        let error = Error::failure(format!("{} of {all} differ from those in {folder}", differences.len()));
        let error = differences.into_iter().take(MOST_FAILURES_SHOWN).fold(error, Error::note);
        return Err(error.help(format!(
            "look for an input that has changed, or a plugin that fails `cirrosim verify`; cirrosim {} made the results",
            stored.version
        )));
    }
    console::note(&if again.to_json() == stored.to_json() {
        format!("Reproduced: the results of {all} are the same bytes as in {folder}")
    } else {
        format!("Reproduced: {all} of the {} in {folder}, with the same fingerprints and metrics", stored.runs.len())
    });
    Ok(exit)
}

/// A later release may add metrics, so only the stored ones count.
fn difference(stored: &Results, run: &Run) -> Option<String> {
    let old = stored.runs_of(run.cell, &run.policy).iter().find(|old| old.replication == run.replication);
    let what = match old {
        None => "it is not among them".into(),
        Some(old) if old.status != run.status => {
            format!("it {} this time", run.error.as_ref().map_or("finished", |_| "failed"))
        }
        Some(old) if old.input != run.input => "it met other events".into(),
        Some(old) => match old.metrics.iter().find(|&(name, value)| run.metrics.get(name) != Some(value)) {
            Some((name, value)) => {
                format!("`{name}` was {value}, and is {}", run.metrics.get(name).cloned().unwrap_or_default())
            }
            None if old.fingerprint != run.fingerprint => "its decisions differ".into(),
            None => return None,
        },
    };
    Some(format!("`{}` in cell {}, replication {}: {what}", run.policy, run.cell, run.replication))
}
