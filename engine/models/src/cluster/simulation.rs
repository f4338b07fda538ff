//! One episode: arrivals, decisions, completions, failures and repairs in one order.
//!
//! Only completions go through the kernel's queue. The other sources are sorted already, and are merged in.

use std::collections::BTreeMap;

use cirrosim_abi::cluster::{Action, Batch, Cluster, Decision, OLDEST, OnFailure, Rules, Task};
use cirrosim_kernel::{Event, Kernel, Streams, Time};

use super::accounts::{Accounts, Rejection};
use super::arrivals::Arrivals;
use super::failures::{Incidents, Turn};
use super::log::{Log, What};
use super::pending::{Pending, Returns};
use super::servers::Servers;
use super::{Entry, World};
use crate::{Invalid, Outcome, Watch};

// Without these, a policy that always holds or a task that outlasts every uptime would keep a run from ending.
const MOST_HOLDS: u16 = 10_000;
const MOST_RETRIES: u16 = 1000;
const LEAST_PATIENCE: Time = Time::HOUR;

/// The class of all that is not a completion.
const AFTER_COMPLETIONS: u8 = 1;

/// How many completions are handled together.
const BULK: usize = 64;

/// Where a simulation has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Show [`Simulation::cluster`] and [`Simulation::batch`], then [`Simulation::decide`].
    Decide,
    /// It is time 0, or the time given to [`Simulation::review_at`].
    Review,
    Finished,
}

struct Completion {
    server: u32,
    task_type: u32,
}

impl Event for Completion {}

/// A task that its server's crash will cut short. It gets no completion, so there is never one to cancel.
struct Doomed {
    task: Task,
    returns: Returns,
    benefit: f64,
}

pub struct Simulation {
    rules: Rules,
    kernel: Kernel<Completion>,
    /// Empty between calls, and kept for its memory.
    bulk: Vec<(Time, Completion)>,
    arrivals: Arrivals,
    incidents: Incidents,
    pending: Pending,
    servers: Servers,
    doomed: BTreeMap<u32, Vec<Doomed>>,
    accounts: Accounts,
    log: Option<Log>,
    next_review: Time,
    /// The first of the next incident, reading of the meters and review.
    next_pause: Time,
    next_boundary: Time,
    /// The horizon's decision time.
    last_boundary: Time,
    /// Of any task accepted so far.
    latest_finish: Time,
}

impl Simulation {
    pub fn new(world: &World, streams: Streams, watch: Watch) -> Result<Simulation, Invalid> {
        world.check()?;
        Ok(Simulation {
            rules: world.to_abi(),
            kernel: Kernel::default(),
            bulk: Vec::new(),
            arrivals: Arrivals::new(world, streams),
            incidents: Incidents::new(world, streams),
            pending: Pending::default(),
            servers: Servers::new(world),
            doomed: BTreeMap::new(),
            accounts: Accounts::new(world, watch.charts),
            log: watch.events.then(Log::default),
            next_review: Time::ZERO,
            next_pause: Time::ZERO,
            next_boundary: world.slot.unwrap_or(Time::NEVER),
            last_boundary: world.horizon.round_up(world.slot.unwrap_or(Time(1))),
            latest_finish: Time::ZERO,
        })
    }

    /// Runs until a policy has something to decide or to hear.
    #[inline(always)]
    pub fn step(&mut self) -> Step {
        loop {
            if self.pending.any() {
                if !self.servers.columns.available_servers.is_empty() {
                    return Step::Decide;
                }
                self.reject_batch();
            }
            let at = self.next_pause.min(self.arrivals.due()).min(self.pending.due());
            if at > self.last_boundary && self.pending.due() == Time::NEVER && self.doomed.is_empty() {
                // No decision can follow, and no failure can touch the tasks that are left.
                self.complete_in_bulk(Kernel::step);
                return Step::Finished;
            }
            if self.rules.slot > 0 {
                self.complete_in_bulk(|kernel| kernel.step_before(at, AFTER_COMPLETIONS));
            } else {
                while let Some(completion) = self.kernel.step_before(at, AFTER_COMPLETIONS) {
                    self.complete(self.kernel.now(), completion);
                }
                if let Some(next) = self.kernel.soon() {
                    self.servers.prefetch(next.server, next.task_type);
                }
            }
            if at >= self.next_boundary {
                self.next_boundary = self.boundary_from(at + Time(1));
            }
            if at < self.next_pause {
                self.gather(at);
            } else if self.pause(at) {
                return Step::Review;
            }
        }
    }

    /// The servers and VMs, as a policy sees them.
    #[inline]
    pub fn cluster(&self) -> Cluster<'_> {
        Cluster::new(&self.rules, &self.servers.columns, self.kernel.now().0, self.next_boundary.0)
    }

    /// The tasks that need a decision now.
    #[inline]
    pub fn batch(&self) -> Batch<'_> {
        self.pending.batch()
    }

    /// Takes an answer. An invalid one changes nothing.
    #[inline(always)]
    pub fn decide(&mut self, decision: &Decision) -> Result<(), String> {
        let valid = match decision.action {
            Action::PLACE => decision.server < self.rules.server_count,
            Action::HOLD => decision.until > self.kernel.now().0,
            action => action == Action::REJECT,
        };
        let Some(index) = self.pending.find(decision.task).filter(|_| valid) else {
            return Err(self.fault_in(decision));
        };
        let (task, returns) = self.pending.take(index);
        self.servers.clear_changes();
        self.accounts.decided(&task, decision);
        match decision.action {
            Action::PLACE => self.place(task, returns, decision.server),
            Action::HOLD => self.hold(task, returns, Time(decision.until)),
            _ => self.reject(&task, None, Rejection::ByPolicy),
        }
        Ok(())
    }

    /// Asks for one more [`Step::Review`], or with [`Time::NEVER`] for none.
    pub fn review_at(&mut self, at: Time) -> Result<(), String> {
        let now = self.kernel.now();
        if at <= now {
            return Err(format!("at {now} it asked for its next review at {at}; return a later instant, or NEVER"));
        }
        self.next_review = if at > Time::LIMIT { Time::NEVER } else { at };
        self.plan_pause();
        Ok(())
    }

    /// The reward since the last call: the benefit of the tasks placed, less energy, penalties and the benefit of
    /// tasks that a crash undid. Over an episode without a warm-up these add up to the `reward` metric.
    pub fn take_reward(&mut self) -> f64 {
        self.accounts.take_reward(&self.servers, self.kernel.now())
    }

    /// Takes the events logged since the last call.
    #[inline]
    pub fn events(&mut self) -> impl Iterator<Item = Entry> {
        self.log.iter_mut().flat_map(|log| log.entries.drain(..))
    }

    /// Closes the books, unless a replay broke off. Panics before [`Step::Finished`].
    pub fn finish(self) -> Result<Outcome, String> {
        assert_eq!(self.arrivals.due().min(self.accounts.next_reading), Time::NEVER, "the episode is not over");
        let (arrived, mut input) = self.arrivals.finish()?;
        input.add(self.incidents.digest.value());
        Ok(Outcome { input: input.value(), ..self.accounts.close(&self.servers, self.kernel.now(), arrived) })
    }

    /// No completion schedules an event, so many can be taken at once, and wait for their servers' memory together.
    #[inline(never)]
    fn complete_in_bulk(&mut self, mut next: impl FnMut(&mut Kernel<Completion>) -> Option<Completion>) {
        let (mut bulk, mut more) = (std::mem::take(&mut self.bulk), true);
        while more {
            let timed = std::iter::from_fn(|| next(&mut self.kernel).map(|event| (self.kernel.now(), event)));
            bulk.extend(timed.take(BULK));
            more = bulk.len() == BULK;
            bulk.iter().for_each(|(_, event)| self.servers.prefetch(event.server, event.task_type));
            bulk.drain(..).for_each(|(at, completion)| self.complete(at, completion));
        }
        self.bulk = bulk;
    }

    #[inline(always)]
    fn complete(&mut self, now: Time, Completion { server, task_type }: Completion) {
        self.servers.complete(now, server, task_type);
        self.accounts.completed();
        if let Some(log) = &mut self.log {
            log.completion(now, server, task_type);
        }
    }

    /// Handles one incident, reading or review, and says if it was a review.
    fn pause(&mut self, now: Time) -> bool {
        let mut review = false;
        if self.incidents.due() == now {
            self.meet_incident(now);
        } else if self.accounts.next_reading == now {
            self.accounts.read_meters(&self.servers);
        } else {
            (review, self.next_review) = (true, Time::NEVER);
        }
        self.plan_pause();
        review
    }

    fn plan_pause(&mut self) {
        self.next_pause = self.incidents.due().min(self.accounts.next_reading).min(self.next_review);
    }

    fn meet_incident(&mut self, now: Time) {
        let Some(incident) = self.incidents.take() else { return };
        self.log.iter_mut().for_each(|log| log.incident(now, incident));
        let server = incident.server;
        self.servers.set_available(now, server, incident.turn == Turn::Repair);
        if incident.turn != Turn::Failure {
            return;
        }
        self.accounts.failed(now);
        let Some(doomed) = self.doomed.remove(&server) else { return };
        self.servers.crash(now, server);
        for Doomed { task, returns, benefit } in doomed {
            let retry = self.rules.retry.is_set() && returns.retries < MOST_RETRIES;
            if retry {
                self.accounts.retried(&task, benefit);
                self.defer(task, Returns { retries: returns.retries + 1, ..returns }, now);
            } else {
                self.accounts.lost(&task, benefit, self.rules.retry.is_set());
            }
            let what = if retry { What::Retry } else { What::Loss };
            self.log.iter_mut().for_each(|log| log.task(now, &task, Some(server), what.clone()));
        }
    }

    /// Makes a batch of the tasks that come back or arrive at this decision time.
    #[inline(always)]
    fn gather(&mut self, now: Time) {
        self.pending.clear();
        while let Some((task, returns)) = self.pending.take_due(now) {
            if task.deadline <= now.0 {
                self.reject(&task, None, Rejection::Expired);
            } else {
                self.pending.push_returned(&task, returns);
            }
        }
        while self.arrivals.due() == now {
            let task = self.arrivals.take();
            self.accounts.arrived(&task);
            self.pending.push(&task);
            if let Some(log) = &mut self.log {
                log.pending(&task);
            }
        }
    }

    #[inline(always)]
    fn place(&mut self, task: Task, returns: Returns, server: u32) {
        let now = self.kernel.now();
        let start = self.servers.busy_until(server, task.task_type).max(now);
        let finish = start + Time(self.rules.service_time(task.size, self.servers.mips(server)));
        if !self.servers.is_available(server) {
            return self.reject(&task, Some(server), Rejection::ServerUnavailable);
        }
        if finish > Time(task.deadline).min(Time::LIMIT) {
            return self.reject(&task, Some(server), Rejection::TooLate);
        }
        let benefit = self.rules.benefit_of(task.size, finish.0 - task.decision_time);
        self.servers.accept(now, server, task.task_type, finish);
        self.accounts.placed(server, finish, benefit);
        self.latest_finish = self.latest_finish.max(finish);
        let doomed = self.rules.on_failure == OnFailure::CRASH && finish > self.incidents.next_failure(server);
        if doomed {
            self.doomed.entry(server).or_default().push(Doomed { task, returns, benefit });
        } else {
            self.accounts.will_complete(&task, finish, benefit);
            self.kernel.schedule(finish, Completion { server, task_type: task.task_type });
        }
        if let Some(log) = &mut self.log {
            log.task(now, &task, Some(server), What::Placement { start_us: start.0, finish_us: finish.0, benefit });
            if !doomed {
                log.expect_completion(finish, server, &task);
            }
        }
    }

    fn hold(&mut self, task: Task, returns: Returns, until: Time) {
        let (now, horizon) = (self.kernel.now(), Time(self.rules.horizon));
        let patience = horizon.max(LEAST_PATIENCE).max(Time(self.rules.slot));
        let closing = (self.last_boundary.max(self.latest_finish) + patience).min(Time::LIMIT);
        if returns.holds == MOST_HOLDS || (Time(task.deadline) > Time::LIMIT && until > closing) {
            return self.reject(&task, None, Rejection::HeldTooLong);
        }
        let until = self.defer(task, Returns { holds: returns.holds + 1, ..returns }, until);
        self.accounts.held(&task, until);
        self.log.iter_mut().for_each(|log| log.task(now, &task, None, What::Hold { until_us: until.0 }));
    }

    /// Sets a task aside until a slot boundary, or its deadline if that is sooner. Returns when that is.
    fn defer(&mut self, task: Task, returns: Returns, until: Time) -> Time {
        let until = self.boundary_from(until.min(Time::LIMIT)).min(Time(task.deadline)).max(self.kernel.now());
        self.pending.defer(until, task, returns);
        until
    }

    fn reject(&mut self, task: &Task, server: Option<u32>, reason: Rejection) {
        self.accounts.rejected(task, reason);
        if let Some(log) = &mut self.log {
            log.task(self.kernel.now(), task, server, What::Rejection { reason });
        }
    }

    #[cold]
    fn reject_batch(&mut self) {
        while let Some(index) = self.pending.find(OLDEST) {
            let (task, _) = self.pending.take(index);
            self.reject(&task, None, Rejection::NoServerAvailable);
        }
    }

    /// The first decision time at or after an instant.
    fn boundary_from(&self, at: Time) -> Time {
        at.round_up(Time(self.rules.slot.max(1)))
    }

    #[cold]
    fn fault_in(&self, decision: &Decision) -> String {
        let (now, Decision { action, task, server, until, .. }) = (self.kernel.now(), *decision);
        let fault = match action {
            _ if !self.pending.any() => "it answered while no task was pending".into(),
            _ if self.pending.find(task).is_none() => {
                let count = self.batch().count();
                format!(
                    "it named task {task} of a batch of {count}, which is not pending; give the index of one that is"
                )
            }
            Action::PLACE if server == u32::MAX => "it chose no server; set `server`, or another `action`".into(),
            Action::PLACE => {
                format!("it chose server {server}, and they are numbered from 0 to {}", self.rules.server_count - 1)
            }
            Action::HOLD => format!("it held a task until {}; give an instant after now, not a duration", Time(until)),
            Action(other) => format!("it chose the action {other}; place, hold or reject the task"),
        };
        format!("at {now} {fault}")
    }
}
