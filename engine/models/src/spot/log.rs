//! What a watcher sees: the event log, and the timelines of a few jobs.

use cirrosim_abi::spot::{Action, Decision, UNLIMITED, Vm};
use cirrosim_kernel::Time;
use serde::{Deserialize, Serialize};

use super::job::{Happening, Job};
use super::market::{Market, Quote};

/// A job that would need more points than this gets no timeline.
const MOST_POINTS: usize = 2000;

/// A line of the event log. Times are in microseconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub time_us: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<u64>,
    #[serde(flatten)]
    what: What,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum What {
    Market { price: f64, available: Option<i64> },
    Release { stream: usize, work_us: i64, deadline_us: i64, vms: u32 },
    Decision { action: &'static str, bid: Option<f64>, checkpoint: bool, taken: &'static str },
    Launch { vm: &'static str },
    Stop,
    Refusal,
    Revocation,
    Checkpoint,
    WorkLost { work_us: i64 },
    Miss,
    End { cost: f64 },
}

impl Entry {
    pub(super) fn market(quote: &Quote) -> Entry {
        let what =
            What::Market { price: quote.price, available: Some(quote.available).filter(|&count| count != UNLIMITED) };
        Entry { time_us: quote.at.0, job: None, what }
    }

    pub(super) fn release(id: u64, stream: usize, job: &Job) -> Entry {
        Entry::of(job.now, id, What::Release { stream, work_us: job.work.0, deadline_us: job.deadline.0, vms: job.vms })
    }

    pub(super) fn decision(now: Time, id: u64, decision: &Decision, taken: Action) -> Entry {
        let [action, taken] = [decision.action, taken].map(|action| ["wait", "bid", "on_demand"][action.0 as usize]);
        let bid = (decision.action == Action::BID).then_some(decision.bid);
        Entry::of(now, id, What::Decision { action, bid, checkpoint: decision.checkpoint.is_set(), taken })
    }

    pub(super) fn happening(now: Time, id: u64, happening: Happening) -> Entry {
        let what = match happening {
            Happening::Launched(vm) => What::Launch { vm: if vm == Vm::SPOT { "spot" } else { "on_demand" } },
            Happening::Stopped => What::Stop,
            Happening::Refused => What::Refusal,
            Happening::Revoked => What::Revocation,
            Happening::Checkpointed => What::Checkpoint,
            Happening::Lost(work) => What::WorkLost { work_us: work.0 },
            Happening::Missed => What::Miss,
        };
        Entry::of(now, id, what)
    }

    pub(super) fn end(now: Time, id: u64, cost: f64) -> Entry {
        Entry::of(now, id, What::End { cost })
    }

    fn of(now: Time, id: u64, what: What) -> Entry {
        Entry { time_us: now.0, job: Some(id), what }
    }
}

/// One job's life over its market. Times are in hours since its release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// Its number in the scenario's first stream.
    pub job: u64,
    /// In hours since the episode's start.
    pub release: f64,
    pub deadline: f64,
    pub end: f64,
    pub cost: f64,
    pub on_demand_price: f64,
    /// Time and spot price, which holds until the next point; the last until the deadline.
    pub prices: Vec<[f64; 2]>,
    /// From and to, while too few instances were on offer.
    pub outages: Vec<[f64; 2]>,
    pub leases: Vec<Lease>,
    pub revocations: Vec<f64>,
    /// When each ended.
    pub checkpoints: Vec<f64>,
}

/// The life of one VM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    pub spot: bool,
    pub from: f64,
    pub to: f64,
}

impl Timeline {
    pub(super) fn start(number: u64, job: &Job, on_demand_price: f64, market: &mut Market) -> Option<Timeline> {
        let since = |at: Time| (at.clamp(job.release, job.deadline) - job.release).hours();
        let mut timeline = Timeline {
            job: number,
            release: job.release.hours(),
            deadline: since(job.deadline),
            on_demand_price,
            ..Timeline::default()
        };
        let mut at = job.release;
        for _ in 0..MOST_POINTS {
            if at >= job.deadline {
                return Some(timeline);
            }
            let (quote, next) = market.ahead(at);
            if timeline.prices.last().is_none_or(|last| last[1] != quote.price) {
                timeline.prices.push([since(at), quote.price]);
            }
            if quote.available < i64::from(job.vms) {
                match timeline.outages.last_mut() {
                    Some(last) if last[1] == since(at) => last[1] = since(next.at),
                    _ => timeline.outages.push([since(at), since(next.at)]),
                }
            }
            at = next.at;
        }
        None
    }

    /// Returns whether it is still small enough to keep.
    pub(super) fn note(&mut self, since_release: Time, happening: Happening) -> bool {
        let at = since_release.hours();
        match happening {
            Happening::Launched(vm) => self.leases.push(Lease { spot: vm == Vm::SPOT, from: at, to: at }),
            Happening::Stopped => self.leases.last_mut().into_iter().for_each(|lease| lease.to = at),
            Happening::Revoked => self.revocations.push(at),
            Happening::Checkpointed => self.checkpoints.push(at),
            Happening::Refused | Happening::Lost(_) | Happening::Missed => {}
        }
        self.leases.len() + self.checkpoints.len() <= MOST_POINTS
    }
}
