//! When servers fail and are repaired. No policy can shift that.

use std::sync::Arc;

use cirrosim_kernel::{Digest, Distribution, Event, Kernel, Stream, Streams, Time};
use serde::{Deserialize, Serialize};

use super::World;
use crate::Invalid;

#[derive(Clone, Debug, Default)]
pub enum Failures {
    #[default]
    Never,
    /// Each server is up and down in turn, for times drawn from these.
    Renewal { up: Distribution<Time>, down: Distribution<Time> },
    /// Sorted by server and then by time. One server's outages do not overlap.
    Replay(Arc<[Outage]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outage {
    pub server: u32,
    pub down: Time,
    /// May be [`Time::NEVER`].
    pub up: Time,
}

/// What a failure does to a server's tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum OnFailure {
    /// The server finishes them.
    #[default]
    Drain,
    /// They are lost, or with `retry` are pending again. A share `recall` of failures is announced `warning` ahead.
    Crash {
        #[serde(default)]
        warning: Time,
        #[serde(default = "every_failure")]
        recall: f64,
        #[serde(default)]
        retry: bool,
    },
}

fn every_failure() -> f64 {
    1.0
}

impl OnFailure {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let OnFailure::Crash { recall, .. } = self else { return Ok(()) };
        let help = "it is the share of failures that are announced, from 0 to 1";
        Invalid::unless((0.0..=1.0).contains(recall), "recall", "this recall is out of range", help)
    }
}

impl Failures {
    pub(super) fn check(&self, servers: u64) -> Result<(), Invalid> {
        match self {
            Failures::Never => Ok(()),
            Failures::Renewal { up, down } => {
                Invalid::check_distribution("up", up).and(Invalid::check_distribution("down", down))
            }
            Failures::Replay(outages) => {
                let ends = outages.iter().flat_map(|outage| [(outage.server, outage.down), (outage.server, outage.up)]);
                let sound = ends.is_sorted()
                    && outages.iter().all(|outage| outage.down >= Time::ZERO && u64::from(outage.server) < servers);
                let help = "list the outages of existing servers, by server and then by time";
                Invalid::unless(sound, "", "these outages cannot be replayed", help)
            }
        }
    }

    pub(super) fn events(&self, servers: u64, horizon: Time) -> f64 {
        match self {
            Failures::Never => 0.0,
            Failures::Renewal { up, down } => {
                2.0 * servers as f64 * horizon.seconds() / (up.mean() + down.mean()).max(2e-6)
            }
            Failures::Replay(outages) => 2.0 * outages.len() as f64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Warning,
    Failure,
    Repair,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Incident {
    pub(super) server: u32,
    pub(super) turn: Turn,
}

impl Event for Incident {}

/// A server's current or next outage.
struct Fate {
    stream: Stream,
    down: Time,
    up: Time,
}

/// One episode's incidents. They have a queue of their own, which keeps distant events out of the completions' way.
pub(super) struct Incidents {
    failures: Failures,
    warning: Time,
    recall: f64,
    horizon: Time,
    fates: Vec<Fate>,
    queue: Kernel<Incident>,
    /// Of the incidents up to the horizon, which every run meets.
    pub(super) digest: Digest,
}

impl Incidents {
    pub(super) fn new(world: &World, streams: Streams) -> Incidents {
        let (rules, streams) = (world.to_abi(), streams.named("failures"));
        let servers = if matches!(world.failures, Failures::Never) { 0 } else { rules.server_count };
        let fate = |server: u32| Fate { stream: streams.index(server.into()).stream(), down: Time(-1), up: Time(-1) };
        let mut incidents = Incidents {
            failures: world.failures.clone(),
            warning: Time(rules.warning),
            recall: rules.recall,
            horizon: world.horizon,
            fates: (0..servers).map(fate).collect(),
            queue: Kernel::default(),
            digest: Digest::default(),
        };
        (0..servers).for_each(|server| incidents.plan(server));
        incidents
    }

    pub(super) fn due(&self) -> Time {
        self.queue.peek().unwrap_or(Time::NEVER)
    }

    /// When a server that is up will fail.
    #[inline]
    pub(super) fn next_failure(&self, server: u32) -> Time {
        self.fates.get(server as usize).map_or(Time::NEVER, |fate| fate.down)
    }

    pub(super) fn take(&mut self) -> Option<Incident> {
        let incident @ Incident { server, turn } = self.queue.step()?;
        if self.queue.now() <= self.horizon {
            self.digest.add_time(self.queue.now());
            self.digest.add((u64::from(server) << 2) | turn as u64);
        }
        match turn {
            Turn::Warning => self.schedule(self.fates[server as usize].down, server, Turn::Failure),
            Turn::Failure => self.schedule(self.fates[server as usize].up, server, Turn::Repair),
            Turn::Repair => self.plan(server),
        }
        Some(incident)
    }

    /// Finds the next outage of a server that is up from now on.
    fn plan(&mut self, server: u32) {
        let (now, fate) = (self.queue.now(), &mut self.fates[server as usize]);
        (fate.down, fate.up) = match &self.failures {
            Failures::Never => return,
            Failures::Renewal { up, down } => {
                let fails = now + up.sample(&mut fate.stream).max(Time(1));
                (fails, fails + down.sample(&mut fate.stream).max(Time(1)))
            }
            Failures::Replay(outages) => {
                let last = Outage { server, down: fate.down, up: fate.up };
                let next = outages.get(outages.partition_point(|outage| *outage <= last));
                next.filter(|next| next.server == server)
                    .map_or((Time::NEVER, Time::NEVER), |next| (next.down, next.up))
            }
        };
        // Drawn whatever the recall, so that a higher one announces the same failures and more.
        let announced = fate.stream.unit() < self.recall && self.warning > Time::ZERO;
        let down = fate.down;
        if announced && down <= Time::LIMIT {
            self.schedule((down - self.warning).max(now), server, Turn::Warning);
        } else {
            self.schedule(down, server, Turn::Failure);
        }
    }

    fn schedule(&mut self, at: Time, server: u32, turn: Turn) {
        if at <= Time::LIMIT {
            self.queue.schedule(at, Incident { server, turn });
        }
    }
}
