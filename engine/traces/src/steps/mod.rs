//! Prices and availability: values that hold from one row to the next.

mod columns;
mod points;
pub(crate) mod sampled;
mod series;

use std::path::Path;

use cirrosim_kernel::Time;

use crate::account::Unused;
use crate::error::setting;
use crate::table::name::{self, Role};
use crate::table::{Bare, Numbers, Row, Table, Times};
use crate::text::Source;
use crate::{Account, Error, Options, Origin};
use points::Points;
use series::Series;

/// A value that holds until the next step. Neighbouring steps differ in value.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps {
    /// Strictly increasing, from 0.
    pub times: Vec<Time>,
    pub values: Vec<f64>,
    /// The time of the last row, or the end of the last sample if the file gives a gap between samples.
    pub end: Time,
    /// The date of time 0.
    pub origin: Option<Origin>,
    pub account: Account,
    /// The median time between rows.
    pub usual_gap: Time,
    /// The start and the length of the longest stretch without a row.
    pub longest_gap: (Time, Time),
}

/// Reads one series of prices.
pub fn read_prices(path: &Path, options: &Options) -> Result<Steps, Error> {
    let mut steps = read(path, options, Quantity::Price)?;
    if steps.values.contains(&0.0) {
        steps.account.caution("some prices are 0, and count as free; empty those cells if 0 means unknown");
    }
    Ok(steps)
}

/// Reads one series of the number of instances on offer.
pub fn read_availability(path: &Path, options: &Options) -> Result<Steps, Error> {
    let mut steps = read(path, options, Quantity::Availability)?;
    if options.zero_means_available {
        if let Some(count) = steps.values.iter().find(|&&count| count > 1.0) {
            return Err(Error::in_file(path, format!("holds {count}, so it counts instances and cannot be inverted"))
                .help("`zero_means_available` (--zero-means-available) is for a file of 0 and 1; leave it out"));
        }
        steps.values.iter_mut().for_each(|value| *value = 1.0 - *value);
    } else if path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("inverted")) {
        let advice = setting("zero_means_available: true", "--zero-means-available");
        steps.account.caution(format!("the file's name says \"inverted\"; if 0 means available in it, {advice}"));
    }
    Ok(steps)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    Price,
    Availability,
}

impl Quantity {
    fn role(self) -> &'static Role {
        if self == Quantity::Price { &name::PRICE } else { &name::AVAILABILITY }
    }

    /// Why this quantity cannot have a value.
    fn fault(self, value: f64) -> Option<&'static str> {
        match self {
            Quantity::Price if value < 0.0 => Some("the price is negative"),
            Quantity::Price if value > 1e15 => Some("the price is too large"),
            Quantity::Availability if !(0.0..=u32::MAX.into()).contains(&value) || value.fract() != 0.0 => {
                Some("the availability is not a count of instances")
            }
            _ => None,
        }
    }

    fn read(self, numbers: &Numbers, row: &Row) -> Result<f64, Unused> {
        let cell = row.cell(numbers.column);
        let value = match self {
            Quantity::Price => numbers.read(row, "the price is not a number")?.ok_or(Unused::Lacking("no price"))?,
            Quantity::Availability => match truth(cell) {
                Some(value) => value,
                None => {
                    numbers.read(row, "the availability is not a number")?.ok_or(Unused::Lacking("no availability"))?
                }
            },
        };
        self.fault(value).map_or(Ok(value), |fault| Err(Unused::Faulty(fault, cell.into())))
    }
}

/// 1 for a word that says yes, 0 for one that says no.
fn truth(cell: &str) -> Option<f64> {
    const WORDS: [[&str; 2]; 4] = [["false", "true"], ["no", "yes"], ["down", "up"], ["unavailable", "available"]];
    WORDS.iter().find_map(|pair| pair.iter().position(|word| word.eq_ignore_ascii_case(cell))).map(|index| index as f64)
}

fn read(path: &Path, options: &Options, quantity: Quantity) -> Result<Steps, Error> {
    let source = Source::new(path)?;
    if sampled::recognises(&source)? {
        return sampled::read(&source, options, quantity);
    }
    let table = Table::open(source, options)?;
    table.allow_roles(&[&name::TIME, quantity.role(), &name::SERIES])?;
    let (time, value) = columns::choose(&table, quantity)?;
    let times = Times::new(&table, time, Bare::Refuse)?;
    let mut values = Numbers::new(&table, value);
    values.small = quantity == Quantity::Price;
    let mut series = Series::new(&table, &times, value)?;
    let (mut account, mut points) = (Account::default(), Points::default());
    table.read(&mut account, |row| {
        let point = (times.require(row)?, quantity.read(&values, row)?);
        if series.is_alone_after(row) { points.push(point) } else { Ok(()) }
    })?;
    series.require_one()?;
    account.require_rows(path)?;
    account.format = table.format(None);
    account.columns = vec![("time", times.describe()), (quantity.role().name, table.label(value))];
    account.columns.extend(series.describe().map(|text| ("series", text)));
    points.into_steps(path, times.is_dated(), account)
}
