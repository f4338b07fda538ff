//! Where tasks come from. No policy can shift them.

use std::fmt;
use std::sync::Arc;

use cirrosim_abi::cluster::Task;
use cirrosim_kernel::{Choice, Digest, Distribution, Stream, Streams, Time};
use serde::{Deserialize, Serialize};

use super::World;
use crate::Invalid;

#[derive(Clone, Debug)]
pub enum Tasks {
    Poisson(Poisson),
    Replay(Replay),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Poisson {
    /// Per second, before the profile's factor.
    pub rate: f64,
    pub size: Distribution<f64>,
    pub deadline: Option<Distribution<Time>>,
    /// In proportion to how often each type occurs. Without them the types are equally likely.
    pub type_shares: Option<Vec<f64>>,
    pub profile: Option<Profile>,
}

/// Factors on the arrival rate, each for one step, and then again from the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub step: Time,
    pub factors: Vec<f64>,
}

/// A recorded task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    pub at: Time,
    pub size: f64,
    pub task_type: u32,
    /// Counted from the arrival.
    pub deadline: Option<Time>,
}

/// Recorded tasks in order of arrival, none after the horizon. An error fails the run.
pub type ArrivalStream = Box<dyn Iterator<Item = Result<Arrival, String>> + Send>;

#[derive(Clone)]
pub struct Replay {
    /// Starts from the first task.
    pub open: Arc<dyn Fn() -> ArrivalStream + Send + Sync>,
    /// About how many tasks there are.
    pub count: u64,
    /// For the tasks that have none.
    pub deadline: Option<Distribution<Time>>,
    /// Of the training tasks, since a policy may not know that of the scored ones.
    pub mean_size: Option<f64>,
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Replay").field("count", &self.count).finish_non_exhaustive()
    }
}

impl Tasks {
    /// No task ever arrives.
    pub fn none() -> Tasks {
        Tasks::Replay(Replay {
            open: Arc::new(|| Box::new(std::iter::empty())),
            count: 0,
            deadline: None,
            mean_size: None,
        })
    }

    pub(super) fn mean_size(&self) -> Option<f64> {
        match self {
            Tasks::Poisson(poisson) => Some(poisson.size.mean()).filter(|mean| mean.is_finite()),
            Tasks::Replay(replay) => replay.mean_size,
        }
    }

    /// An arrival, a decision and a completion for each task, and the steps of a profile.
    pub(super) fn events(&self, horizon: Time) -> f64 {
        match self {
            Tasks::Poisson(Poisson { rate, profile: Some(Profile { step, factors }), .. }) => {
                let mean_factor = factors.iter().sum::<f64>() / factors.len() as f64;
                3.0 * rate * mean_factor * horizon.seconds() + (horizon / *step) as f64
            }
            Tasks::Poisson(poisson) => 3.0 * poisson.rate * horizon.seconds(),
            Tasks::Replay(replay) => 3.0 * replay.count as f64,
        }
    }
}

impl Poisson {
    pub(super) fn check(&self, task_types: u32) -> Result<(), Invalid> {
        let help = "it is in tasks a second, above 0 and at most 1e9";
        Invalid::unless(self.rate > 0.0 && self.rate <= 1e9, "rate", "this rate is out of range", help)?;
        Invalid::check_distribution("size", &self.size)?;
        self.deadline.iter().try_for_each(|deadline| Invalid::check_distribution("deadline", deadline))?;
        if let Some(shares) = &self.type_shares {
            if shares.len() != task_types as usize {
                let message = format!("`type_shares` has {} entries, and `task_types` is {task_types}", shares.len());
                return Err(Invalid::new("type_shares", message, "give one share for each type"));
            }
            check_weights("type_shares", shares)?;
        }
        if let Some(Profile { step, factors }) = &self.profile {
            let help = "write a duration such as \"1h\"";
            Invalid::unless(*step > Time::ZERO, "profile.step", "the step has no length", help)?;
            check_weights("profile.factors", factors)?;
        }
        Ok(())
    }

    /// How many tasks to expect in the busiest stretch of this length.
    pub(super) fn most_within(&self, length: Time) -> f64 {
        let factors = self.profile.as_ref().map_or(&[1.0][..], |profile| &profile.factors);
        self.rate * factors.iter().copied().fold(0.0, f64::max) * length.seconds()
    }
}

fn check_weights(path: &str, weights: &[f64]) -> Result<(), Invalid> {
    if let Some(index) = weights.iter().position(|weight| !(0.0..=1e9).contains(weight)) {
        return Err(Invalid::new(format!("{path}.{index}"), "this number is out of range", "it must be from 0 to 1e9"));
    }
    Invalid::unless(weights.iter().any(|&weight| weight > 0.0), path, "no task could arrive", "list a number above 0")
}

/// One episode's tasks, made one ahead of the clock.
pub(super) struct Arrivals {
    source: Source,
    deadline: Option<(Distribution<Time>, Stream)>,
    slot: Option<Time>,
    task_types: u32,
    horizon: Time,
    /// Its decision time is never once there are no more.
    next: Task,
    digest: Digest,
    fault: Option<String>,
}

enum Source {
    Poisson(Box<Generator>),
    Replay(ArrivalStream),
}

impl Arrivals {
    pub(super) fn new(world: &World, streams: Streams) -> Arrivals {
        let streams = streams.named("tasks");
        let (source, deadline) = match &world.tasks {
            Tasks::Poisson(poisson) => (Source::Poisson(Box::new(Generator::new(poisson, streams))), poisson.deadline),
            Tasks::Replay(replay) => (Source::Replay((replay.open)()), replay.deadline),
        };
        let mut arrivals = Arrivals {
            source,
            deadline: deadline.map(|deadline| (deadline, streams.named("deadline").stream())),
            slot: world.slot,
            task_types: world.task_types,
            horizon: world.horizon,
            next: Task::default(),
            digest: Digest::default(),
            fault: None,
        };
        arrivals.prepare(0);
        arrivals
    }

    /// When the next task becomes pending.
    #[inline]
    pub(super) fn due(&self) -> Time {
        Time(self.next.decision_time)
    }

    #[inline]
    pub(super) fn take(&mut self) -> Task {
        let task = self.next;
        self.prepare(task.id + 1);
        task
    }

    /// How many tasks were taken and their digest, unless a replay broke off.
    pub(super) fn finish(self) -> Result<(u64, Digest), String> {
        self.fault.map_or(Ok((self.next.id, self.digest)), Err)
    }

    #[inline]
    fn prepare(&mut self, id: u64) {
        let arrival = match &mut self.source {
            Source::Poisson(generator) => generator.next(self.horizon, self.task_types),
            Source::Replay(stream) => stream.next().and_then(|arrival| self.vet(arrival)),
        };
        let Some(Arrival { at, size, task_type, deadline }) = arrival else {
            (self.next.id, self.next.decision_time) = (id, Time::NEVER.0);
            return;
        };
        let drawn = self.deadline.as_mut().map(|(deadline, stream)| deadline.sample(stream));
        let deadline = deadline.or(drawn).map_or(Time::NEVER, |deadline| at + deadline.min(Time::LIMIT));
        let decision_time = match self.slot {
            // Most tasks share the slot of the one before, which saves a division.
            Some(_) if at <= self.due() => self.due(),
            Some(slot) => at.round_up(slot),
            None => at,
        };
        let next = &mut self.next;
        (next.id, next.task_type, next.size) = (id, task_type, size);
        (next.arrival, next.decision_time, next.deadline) = (at.0, decision_time.0, deadline.0);
        [at.0 as u64, size.to_bits(), task_type.into(), deadline.0 as u64]
            .into_iter()
            .for_each(|word| self.digest.add(word));
    }

    fn vet(&mut self, arrival: Result<Arrival, String>) -> Option<Arrival> {
        let sound = |task: &Arrival| {
            (Time(self.next.arrival)..=self.horizon).contains(&task.at)
                && task.task_type < self.task_types
                && task.size > 0.0
        };
        let vetted = arrival.and_then(|task| {
            if sound(&task) { Ok(task) } else { Err(format!("a replayed task does not fit the episode: {task:?}")) }
        });
        vetted.map_err(|fault| self.fault = Some(fault)).ok()
    }
}

/// A Poisson process whose rate is constant within each step. Each quantity has a stream of its own, so that changing
/// one distribution leaves the other draws as they were.
struct Generator {
    gaps: Stream,
    sizes: Stream,
    types: Stream,
    size: Distribution<f64>,
    shares: Option<Choice>,
    /// Tasks per microsecond in each step.
    rates: Vec<f64>,
    step: Time,
    phase: usize,
    step_end: Time,
    now: Time,
    /// Of a microsecond. Dropping it would raise a high rate.
    fraction: f64,
}

impl Generator {
    fn new(poisson: &Poisson, streams: Streams) -> Generator {
        let Profile { step, factors } =
            poisson.profile.clone().unwrap_or(Profile { step: Time::LIMIT, factors: vec![1.0] });
        Generator {
            gaps: streams.named("gap").stream(),
            sizes: streams.named("size").stream(),
            types: streams.named("type").stream(),
            size: poisson.size,
            shares: poisson.type_shares.clone().and_then(Choice::new),
            rates: factors.iter().map(|factor| factor * poisson.rate / Time::SECOND.0 as f64).collect(),
            step,
            phase: 0,
            step_end: step,
            now: Time::ZERO,
            fraction: 0.0,
        }
    }

    #[inline]
    fn next(&mut self, horizon: Time, task_types: u32) -> Option<Arrival> {
        let mut expected = self.gaps.exponential();
        loop {
            let (rate, end) = (self.rates[self.phase], self.step_end.min(horizon));
            let (ahead, room) = (self.fraction + expected / rate, (end - self.now).0 as f64);
            if ahead < room {
                let whole = ahead as i64;
                (self.now, self.fraction) = (self.now + Time(whole), ahead - whole as f64);
                break;
            }
            if end == horizon {
                return None;
            }
            expected = (expected - (room - self.fraction) * rate).max(0.0);
            (self.now, self.fraction) = (end, 0.0);
            (self.phase, self.step_end) = ((self.phase + 1) % self.rates.len(), end + self.step);
        }
        let task_type = match &self.shares {
            Some(shares) => shares.sample(&mut self.types) as u32,
            None if task_types == 1 => 0,
            None => self.types.below(task_types.into()) as u32,
        };
        Some(Arrival { at: self.now, size: self.size.sample(&mut self.sizes), task_type, deadline: None })
    }
}
