//! The command line. Results go to standard output; progress, warnings and errors to standard error.

mod check;
mod console;
mod new;
mod policies;
mod report;
mod run;
mod scenario;
mod scenarios;
mod trace;
mod verify;

use std::ffi::OsString;

use cirrosim_experiment::Runtime;
use clap::{Parser, Subcommand};
pub use report::{failure, save};

/// The subcommand that makes this program a worker.
pub const WORKER: &str = "worker";

const EXAMPLES: &str = "\
Examples:
  cirrosim run scenarios/spot.ron
  cirrosim run scenarios/spot.ron --policy ./mine --set model.jobs.0.deadline=9h --out results
  cirrosim trace prices.csv

Exit status: 0 done, 1 a run failed, 2 bad input.";

/// Compares cloud policies on identical events.
#[derive(Parser)]
#[command(name = "cirrosim", bin_name = "cirrosim", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario and compare its policies
    Run(run::Arguments),
    /// Merge saved results, print their table and write their report
    Report(report::Arguments),
    /// Validate a scenario without running it
    Check(check::Arguments),
    /// Say what is read from a trace, or fit a price chain to it
    Trace(trace::Arguments),
    /// List policies, their parameters and where each was loaded from
    Policies(policies::Arguments),
    /// List the bundled scenarios, or copy them to edit
    Scenarios(scenarios::Arguments),
    /// Write a working policy or a scenario to start from
    #[command(subcommand)]
    New(new::Arguments),
    /// Check a plugin against the contract of the ABI
    Verify(verify::Arguments),
    #[command(name = WORKER, hide = true)]
    Worker,
}

/// How a command ends, unless with an error.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
}

/// Runs a command line, whose first word is the program's name. Returns the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>, runtime: &Runtime) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let exit = match command {
        Command::Run(arguments) => run::run(arguments, runtime),
        Command::Report(arguments) => report::run(arguments),
        Command::Check(arguments) => check::run(arguments, runtime),
        Command::Trace(arguments) => trace::run(arguments),
        Command::Policies(arguments) => policies::run(arguments, runtime),
        Command::Scenarios(arguments) => scenarios::run(arguments, runtime),
        Command::New(arguments) => new::run(arguments, runtime),
        Command::Verify(arguments) => verify::run(arguments, runtime),
        Command::Worker => cirrosim_experiment::serve(runtime).map(|()| Exit::Done),
    };
    exit.map(|exit| exit as u8).unwrap_or_else(|error| {
        console::error(&error);
        if error.is_bad_input() { 2 } else { 1 }
    })
}
