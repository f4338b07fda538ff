//! The offline baseline of Abundo et al. (2015), section V: Q-learning's states and actions, solved by backward
//! induction on a market that is estimated in training.

use cirrosim_sdk::spot::{Auction, Bidder, Checkpoint, Decision, Job, JobEnd, Markets, Rules, Vm};
use cirrosim_sdk::{Episode, HOUR, Host, Micros, Param, Result};
use rustc_hash::FxHashMap;

use super::{Notes, Ranges, bid_on_demand_price};

/// Bounds the memory of the solution.
const MOST_STATES: usize = 2_000_000;

/// What followed the bids made in one price range, for those that lost and those that won.
#[derive(Clone, Default)]
struct Tally {
    bids: f64,
    paid: f64,
    hours: f64,
    /// By next range; then the same again for VMs that ran their slot and were revoked at its end.
    next_ranges: Vec<f64>,
}

/// One result of a bid, as estimated.
struct Chance {
    probability: f64,
    price: f64,
    next_ranges: Vec<f64>,
}

/// A training bid whose result is not known yet.
struct Trial {
    range: usize,
    at: Micros,
    boundary: Micros,
    vms: f64,
}

/// A job's state but for the price range.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    not_saved: Micros,
    since_checkpoint: Micros,
    time_left: Micros,
}

pub(crate) struct Mdp {
    ranges: Ranges,
    rules: Rules,
    training: bool,
    on_demand_price: f64,
    trials: Notes<Option<Trial>>,
    /// By price range, then lost or won.
    tallies: Vec<[Tally; 2]>,
    chances: Vec<[Chance; 2]>,
    /// By price range: the expected cost to the job's end, and whether to bid.
    solved: FxHashMap<State, Vec<(f64, bool)>>,
}

impl Bidder for Mdp {
    const NAME: &str = "mdp";
    const HELP: &str = "Estimates the market in training, and plans by backward induction (Abundo et al., 2015)";
    const PARAMS: &[Param] = &[Ranges::PARAM];

    fn new(host: &Host) -> Result<Self> {
        if host.request_training() == 0 {
            return Err(
                "it needs training to estimate the market; add `training: (episodes: 1)` to the scenario".into()
            );
        }
        let ranges = Ranges::new(host)?;
        let empty = Tally { next_ranges: vec![0.0; 2 * ranges.count()], ..Tally::default() };
        Ok(Mdp {
            tallies: vec![[empty.clone(), empty]; ranges.count()],
            ranges,
            rules: Rules::default(),
            training: true,
            on_demand_price: 0.0,
            trials: Notes::default(),
            chances: Vec::new(),
            solved: FxHashMap::default(),
        })
    }

    fn begin(&mut self, _: &Host, episode: &Episode, rules: &Rules) -> Result {
        (self.rules, self.training) = (*rules, episode.training.is_set());
        self.chances = self.tallies.iter().enumerate().map(|(range, tallies)| estimate(range, tallies)).collect();
        Ok(())
    }

    fn decide(&mut self, host: &Host, job: &Job, markets: &Markets) -> Decision {
        let (range, bid) = (self.ranges.of(markets), bid_on_demand_price(markets));
        self.on_demand_price = bid.bid;
        // A posted market revokes at a boundary before it asks, so the slot that has just ended was still worked. With a
        // notice it asks later still.
        let is_posted = self.rules.auction == Auction::POSTED;
        let ran_its_slot = self.trials.on(job.index).as_ref().is_some_and(|trial| trial.boundary <= job.now);
        let revoked_after = is_posted && ran_its_slot && job.revoked.is_set();
        let won = revoked_after || (job.vm == Vm::SPOT && !job.revoked.is_set());
        let next = range + usize::from(revoked_after) * self.ranges.count();
        self.tally(job.index, job.now, won, job.cost_since_decision, Some(next));
        if job.at_risk.is_set() {
            return Decision::ON_DEMAND;
        }
        if self.training {
            *self.trials.on(job.index) =
                Some(Trial { range, at: job.now, boundary: job.next_boundary, vms: job.vms.into() });
            return bid;
        }
        let time_left = job.deadline - job.next_boundary + self.rules.slot;
        let state = State { not_saved: job.work - job.saved, since_checkpoint: job.since_checkpoint, time_left };
        if !self.solved.contains_key(&state) && !self.solve(state) {
            host.fail(format_args!(
                "a job has more than {MOST_STATES} states; use a longer `slot` or a shorter deadline"
            ));
            return bid;
        }
        if self.solved[&state][range].1 { bid } else { Decision::WAIT }
    }

    fn job_ended(&mut self, _: &Host, end: &JobEnd) {
        self.tally(end.index, end.now, true, end.cost_since_decision, None);
    }
}

/// With nothing seen, a bid is taken to win for nothing and the price to stay in its range, so the plan bids.
fn estimate(range: usize, tallies: &[Tally; 2]) -> [Chance; 2] {
    let bids = tallies[0].bids + tallies[1].bids;
    [0, 1].map(|won| {
        let tally = &tallies[won];
        let followed: f64 = tally.next_ranges.iter().sum();
        let share =
            |(next, count): (usize, &f64)| if followed > 0.0 { count / followed } else { f64::from(next == range) };
        Chance {
            probability: if bids > 0.0 { tally.bids / bids } else { won as f64 },
            price: if tally.hours > 0.0 { tally.paid / tally.hours } else { 0.0 },
            next_ranges: tally.next_ranges.iter().enumerate().map(share).collect(),
        }
    })
}

impl Mdp {
    fn tally(&mut self, job: u32, now: Micros, won: bool, cost: f64, next_range: Option<usize>) {
        if let Some(trial) = self.trials.on(job).take() {
            let tally = &mut self.tallies[trial.range][usize::from(won)];
            tally.bids += 1.0;
            tally.paid += cost / trial.vms;
            tally.hours += hours(if won { now - trial.at } else { self.rules.slot });
            next_range.into_iter().for_each(|next| tally.next_ranges[next] += 1.0);
        }
    }

    /// Solves a state and all that can follow it, latest first. Returns false if there are too many.
    fn solve(&mut self, first: State) -> bool {
        if self.solved.len() > MOST_STATES / 2 {
            self.solved.clear();
        }
        let (mut open, most) = (vec![first], self.solved.len() + MOST_STATES);
        while let Some(&state) = open.last() {
            let next = self.successors(state);
            if let Some(unsolved) = next.iter().flatten().find(|next| !self.solved.contains_key(next)) {
                open.push(*unsolved);
            } else {
                let values = (0..self.ranges.count()).map(|range| self.value(state, range, next)).collect();
                self.solved.insert(state, values);
                open.pop();
            }
            if open.len() + self.solved.len() > most {
                return false;
            }
        }
        true
    }

    fn running_left(&self, state: State) -> Micros {
        self.rules.run_time(state.not_saved) - state.since_checkpoint
    }

    /// Eq. 4: the states after a slot without a VM, with one, and with one that is revoked as the slot ends. None
    /// follows a job's end, or a state at risk.
    fn successors(&self, state: State) -> [Option<State>; 3] {
        let rules = &self.rules;
        if state.time_left - rules.startup - rules.run_time(state.not_saved) < rules.slot {
            return [None; 3];
        }
        let lost = State { since_checkpoint: 0, time_left: state.time_left - rules.slot, ..state };
        let ran = state.since_checkpoint + rules.slot;
        let (saved, since_checkpoint) = match rules.checkpoint {
            Checkpoint::CONTINUOUS => (ran, 0),
            Checkpoint::PERIODIC => {
                let every = rules.checkpoint_every;
                (ran / every * (every - rules.checkpoint_overhead), ran % every)
            }
            _ => (0, ran),
        };
        let won = State { not_saved: state.not_saved - saved, since_checkpoint, ..lost };
        let won = (self.running_left(state) > rules.slot).then_some(won);
        [Some(lost), won, won.map(|won| State { since_checkpoint: 0, ..won })]
    }

    /// The Bellman equation.
    fn value(&self, state: State, range: usize, [lost, won, revoked]: [Option<State>; 3]) -> (f64, bool) {
        let running_left = self.running_left(state);
        if lost.is_none() {
            return (self.on_demand_price * hours(running_left), true);
        }
        let expected = |shares: &[f64], next: Option<State>| {
            next.map_or(0.0, |next| self.solved[&next].iter().zip(shares).map(|(value, share)| value.0 * share).sum())
        };
        let after = |chance: &Chance, kept, revoked| {
            let (if_kept, if_revoked) = chance.next_ranges.split_at(self.ranges.count());
            expected(if_kept, kept) + expected(if_revoked, revoked)
        };
        let [loses, wins] = &self.chances[range];
        let wait = loses.probability * after(loses, lost, lost) + wins.probability * after(wins, lost, lost);
        let bid = loses.probability * (loses.price * hours(self.rules.slot) + after(loses, lost, lost))
            + wins.probability * (wins.price * hours(running_left.min(self.rules.slot)) + after(wins, won, revoked));
        (bid.min(wait), bid <= wait)
    }
}

fn hours(time: Micros) -> f64 {
    time as f64 / HOUR as f64
}
