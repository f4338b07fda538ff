//! `cirrosim trace`.

use std::path::PathBuf;
use std::sync::Arc;

use cirrosim_experiment::models::fit;
use cirrosim_experiment::{Result, write_atomically};
use cirrosim_kernel::Time;
use cirrosim_models::spot::{Fit, Record, Replay};
use cirrosim_traces::{Options, TimeUnit, read_prices};

use crate::{Exit, console};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    file: PathBuf,
    /// The unit of bare offsets, as in min
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// A value that a row must hold, to choose one series
    #[arg(long, value_name = "VALUE")]
    select: Vec<String>,
    /// Fit a price chain and save it here, for `price: Fitted(path: ...)`
    #[arg(long, value_name = "FILE")]
    fit: Option<PathBuf>,
    /// The slot to fit the chain to
    #[arg(long, value_name = "DURATION", default_value = "1h", requires = "fit")]
    slot: Time,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit> {
    let options = Options { time_unit: arguments.time_unit, select: arguments.select, ..Options::default() };
    let steps = read_prices(&arguments.file, &options)?;
    console::print(&format!("{} prices over {}\n", steps.times.len(), steps.end))?;
    if let Some(path) = &arguments.fit {
        let replay =
            Replay { record: Arc::new(Record { times: steps.times, values: steps.values }), start: Time::ZERO };
        let chain = Fit::new(&replay, steps.end, arguments.slot.max(Time(1)));
        let source = arguments.file.file_name().unwrap_or_default().to_string_lossy();
        write_atomically(path, fit::to_text(&chain, arguments.slot, &source).as_bytes())?;
        console::print(&format!(
            "Fitted {} prices to {} samples, with a mean of {:.4}\n",
            chain.prices.len(),
            chain.samples(),
            chain.mean_price()
        ))?;
    }
    Ok(Exit::Done)
}
