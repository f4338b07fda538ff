//! `cirrosim run`.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use cirrosim_experiment::{
    Catalog, Error, Experiment, Folder, Options, Progress, Result, RunId, Runtime, Shard, Status, execute,
};
use cirrosim_kernel::Time;
use cirrosim_report::counted;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::{self, quoted};
use crate::report::{self, MOST_FAILURES_SHOWN};
use crate::{Exit, scenario};

const MOST_JOBS: usize = 4096;
/// A single run of more seconds than this is far more often a slip than a plan.
const DAY: f64 = 86_400.0;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    scenario: scenario::Arguments,
    /// Use this many worker processes [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_jobs)]
    jobs: Option<usize>,
    /// Fail a run that takes longer than this, as in 30s
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// Save each run here as it ends, then the results and the report. Saved runs are not done again
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Do only part I of N, counted from 1; `cirrosim report` merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Do only this run, as in 0/q-learning/0
    #[arg(long, value_name = "CELL/LABEL/REPLICATION", conflicts_with_all = ["out", "shard"])]
    only: Option<String>,
    /// Run the policies in this process, for a debugger
    #[arg(long, conflicts_with_all = ["jobs", "timeout"])]
    in_process: bool,
    /// Write the events and decisions of the scored episodes as JSON Lines
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Print the results as JSON, in place of the table
    #[arg(long)]
    json: bool,
}

fn parse_jobs(text: &str) -> std::result::Result<usize, String> {
    text.parse()
        .ok()
        .map(NonZero::get)
        .filter(|&jobs| jobs <= MOST_JOBS)
        .ok_or(format!("write a number from 1 to {MOST_JOBS}"))
}

pub(crate) fn parse_timeout(text: &str) -> std::result::Result<Duration, String> {
    match text.parse()? {
        Time::ZERO => Err("no run takes no time; write a duration such as 30s".into()),
        time => Ok(Duration::from_micros(time.0.unsigned_abs())),
    }
}

pub(crate) fn run(arguments: Arguments, runtime: &Runtime) -> Result<Exit> {
    if arguments.shard.is_some() && arguments.out.is_none() && !arguments.json {
        return Err(Error::input("this shard's results would be lost")
            .help("add `--out DIR`, so that `cirrosim report` can merge them"));
    }
    let timeout = arguments.timeout;
    let experiment = arguments.scenario.open(if arguments.in_process {
        Catalog::in_process(runtime)
    } else {
        Catalog::new(runtime, timeout)
    })?;
    if experiment.longest_run > DAY && timeout.is_none() {
        return Err(Error::input(format!(
            "one run of this scenario would take about {}",
            scenario::roughly(experiment.longest_run)
        ))
        .note("the time grows with the number of slots, jobs, tasks and failures")
        .help("look for a `slot` or another duration in the wrong unit; to run it all the same, give a `--timeout`"));
    }
    let only = arguments.only.as_ref().map(|text| find_run(text, &experiment)).transpose()?;
    let seconds = if only.is_some() {
        experiment.longest_run
    } else {
        experiment.all_runs / f64::from(arguments.shard.map_or(1, |shard| shard.count))
    };
    scenario::slowness(seconds).inspect(|warning| console::warn(warning));

    let mut folder = arguments.out.as_deref().map(Folder::open).transpose()?;
    let options = Options {
        jobs: arguments.jobs,
        in_process: arguments.in_process,
        timeout,
        shard: arguments.shard,
        only,
        events: arguments.events.clone(),
    };
    let mut watcher = Watcher { arguments: &arguments, bar: None, failures: 0 };
    let results = execute(&experiment, &options, folder.as_mut(), |progress| watcher.see(progress));
    watcher.bar.inspect(ProgressBar::finish_and_clear);
    let results = results?;

    let shown = report::show(&results, arguments.json);
    folder.map_or(Ok(()), |folder| report::save(&folder, &results, &results, Some(&experiment)))?;
    shown
}

fn find_run(text: &str, experiment: &Experiment) -> Result<RunId> {
    let parts = text.split_once('/').and_then(|(cell, rest)| {
        let (label, replication) = rest.rsplit_once('/')?;
        Some((cell.parse::<usize>().ok()?, label, replication.parse::<u32>().ok()?))
    });
    let unknown = || Error::input(format!("`--only {text}` names no run"));
    let (cell, label, replication) =
        parts.ok_or_else(|| unknown().help("write CELL/LABEL/REPLICATION, as in 0/q-learning/0"))?;
    let labels = experiment.labels.iter().map(String::as_str);
    let policy = labels.clone().position(|known| known == label).ok_or_else(|| unknown().suggest(label, labels))?;
    match experiment.cells.get(cell).map(|cell| cell.resolved.replications) {
        Some(replications) if replication < replications => Ok(RunId { cell, policy, replication }),
        Some(replications) => {
            Err(unknown().help(format!("the replications are numbered from 0 to {}", replications - 1)))
        }
        None => Err(unknown().help(format!("the cells are numbered from 0 to {}", experiment.cells.len() - 1))),
    }
}

/// Shows progress, and failures as they happen.
struct Watcher<'a> {
    arguments: &'a Arguments,
    /// indicatif draws it only on a terminal.
    bar: Option<ProgressBar>,
    failures: usize,
}

impl Watcher<'_> {
    fn see(&mut self, progress: Progress) -> ControlFlow<()> {
        let bar = self.bar.get_or_insert_with(|| {
            if progress.reused > 0 {
                console::note(&format!("Reusing {}; {} to do", counted(progress.reused, "saved run"), progress.total));
            }
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs, {elapsed} gone, about {eta} left");
            ProgressBar::new(progress.total as u64).with_style(style.expect("the template is valid"))
        });
        bar.set_position(progress.done as u64);
        if let Some(run) = progress.just_ended.filter(|run| run.status != Status::Ok) {
            self.failures += 1;
            let only = quoted(&format!("{}/{}/{}", run.cell, run.policy, run.replication));
            let timeout = self.arguments.timeout.filter(|_| run.status == Status::Timeout);
            let timeout = timeout.map(|timeout| format!(" --timeout {}s", timeout.as_secs_f64())).unwrap_or_default();
            let command = format!("cirrosim run {} --only {only}{timeout}", self.arguments.scenario.repeated());
            let error = match run.status {
                Status::Crashed => report::failure(run).note("under a debugger, add `--in-process`"),
                _ => report::failure(run),
            };
            if self.failures <= MOST_FAILURES_SHOWN {
                bar.suspend(|| console::error(&error.help(format!("to repeat just this run: {command}"))));
            } else if self.failures == MOST_FAILURES_SHOWN + 1 {
                bar.suspend(|| console::note("More runs have failed; `--json` and `--out` give every error"));
            }
        }
        ControlFlow::Continue(())
    }
}
