//! Failure traces: when each server went down and came back.

mod archive;
mod google;
mod plain;

use std::path::Path;

use cirrosim_kernel::Time;

use crate::account::REPEATED;
use crate::table::Table;
use crate::text::Source;
use crate::{Account, Error, Options, Origin};

/// The formats that are told by their shape. Anything else is a plain table.
const NAMED_FORMATS: [Format; 2] = [archive::FORMAT, google::FORMAT];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outage {
    pub server: u32,
    pub down: Time,
    /// `None` if the server never comes back.
    pub up: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outages {
    /// Sorted by `down`. One server's outages never overlap or touch.
    pub outages: Vec<Outage>,
    /// One more than the highest server.
    pub servers: u32,
    /// Whether the file names its servers, so that they were numbered in order.
    pub numbered_in_order: bool,
    /// The last time in the file.
    pub end: Time,
    /// The date of time 0.
    pub origin: Option<Origin>,
    pub account: Account,
}

struct Format {
    name: &'static str,
    recognises: fn(&Table) -> bool,
    read: fn(&Table, &mut Account) -> Result<Log, Error>,
}

/// What a format found, in the file's own times and in any order.
#[derive(Default)]
struct Log {
    outages: Vec<Outage>,
    servers: u32,
    /// The first and the last time, of outages or of anything else.
    span: Option<(Time, Time)>,
    dated: bool,
    numbered_in_order: bool,
}

impl Log {
    fn cover(&mut self, time: Time) {
        self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
    }

    /// Replaces provisional numbers for the servers.
    fn renumber(&mut self, numbers: &[u32]) {
        self.outages.iter_mut().for_each(|outage| outage.server = numbers[outage.server as usize]);
        (self.servers, self.numbered_in_order) = (numbers.len() as u32, true);
    }
}

/// Reads the outages of a set of servers.
pub fn read_failures(path: &Path, options: &Options) -> Result<Outages, Error> {
    let table = Table::open(Source::new(path)?, options)?;
    let mut account = Account::default();
    let format = named_format(&table);
    let log = format.map_or(plain::read as fn(&Table, &mut Account) -> _, |format| format.read)(&table, &mut account)?;
    account.format = table.format(format.map(|format| format.name));
    let mut outages = merge(log.outages, &mut account);
    account.require_rows(path)?;

    let (first, last) = log.span.unwrap_or_default();
    let start = if log.dated { first } else { Time::ZERO };
    for outage in &mut outages {
        outage.down -= start;
        outage.up = outage.up.map(|up| up - start);
    }
    outages.sort_by_key(|outage| (outage.down, outage.server));
    Ok(Outages {
        outages,
        servers: log.servers,
        numbered_in_order: log.numbered_in_order,
        end: last - start,
        origin: log.dated.then_some(Origin(start)),
        account,
    })
}

/// Whether a table is in one of the named formats.
pub(crate) fn recognises(table: &Table) -> bool {
    named_format(table).is_some()
}

fn named_format(table: &Table) -> Option<&'static Format> {
    NAMED_FORMATS.iter().find(|format| table.options.columns.is_empty() && (format.recognises)(table))
}

/// Joins the outages of one server that overlap or touch.
fn merge(mut outages: Vec<Outage>, account: &mut Account) -> Vec<Outage> {
    let end = |outage: &Outage| outage.up.unwrap_or(Time::NEVER);
    outages.sort_by_key(|outage| (outage.server, outage.down, end(outage)));
    let rows = outages.len();
    outages.dedup();
    account.withdraw(REPEATED, (rows - outages.len()) as u64, true);
    let mut overlaps = 0;
    outages.dedup_by(|later, kept| {
        let joined = later.server == kept.server && later.down <= end(kept);
        if joined {
            overlaps += u64::from(later.down < end(kept));
            kept.up = kept.up.zip(later.up).map(|(one, other)| one.max(other));
        }
        joined
    });
    if overlaps > 0 {
        account
            .caution(format!("outages that overlap another of the same server were joined with it ({overlaps} here)"));
    }
    outages
}
