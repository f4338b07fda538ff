//! Ours: learns how long the market's spells last, and plans each job back from its deadline.
//!
//! `forecast` samples the market, `fit` turns the samples into a `chain`, the `solver` makes a `plan` for a job's
//! `course` on that chain, and `follow` reads it. Prices are shares of the on-demand price throughout.

mod chain;
mod classes;
mod course;
mod fit;
mod follow;
mod forecast;
mod grid;
mod losses;
mod plan;
mod planner;
mod solver;

use cirrosim_sdk::spot::{Action, Auction, Bidder, Decision, Job, Markets, Rules, Vm};
use cirrosim_sdk::{Episode, Host, Micros, Result};

use super::Notes;
use course::may_stay_at_risk;
use follow::follow;
use forecast::Forecast;
use losses::Losses;
use planner::{Planner, Shape};

/// What is kept on a job between its decisions.
#[derive(Clone, Copy, Default)]
struct Note {
    id: Option<u64>,
    shape: Shape,
    planner: usize,
    /// When it last asked for a kind of VM that it did not hold.
    launched: Micros,
    /// The bid that it made or kept at the last slot boundary.
    bid: Option<f64>,
    /// It lost that VM since.
    revoked: bool,
    /// Its last decision fell inside a slot.
    asked_inside: bool,
}

#[derive(Default)]
pub(crate) struct Adaptive {
    rules: Rules,
    training: bool,
    notes: Notes<Note>,
    /// By stream: its first job.
    first_shapes: Notes<Option<Shape>>,
    planners: Vec<Planner>,
    losses: Losses,
}

impl Bidder for Adaptive {
    const NAME: &str = "adaptive";
    const HELP: &str = "Ours: learns how long outages and prices last, and plans each job back from its deadline";

    fn new(host: &Host) -> Result<Self> {
        host.request_training();
        Ok(Adaptive::default())
    }

    fn begin(&mut self, _: &Host, episode: &Episode, rules: &Rules) -> Result {
        (self.rules, self.training, self.notes) = (*rules, episode.training.is_set(), Notes::default());
        self.planners.iter_mut().for_each(|planner| planner.forecast.start_episode());
        Ok(())
    }

    fn decide(&mut self, _: &Host, job: &Job, markets: &Markets) -> Decision {
        let Some(on_demand_price) = markets.on_demand_price(0).filter(|&price| price > 0.0) else {
            return Decision::ON_DEMAND;
        };
        let price_for = |vms: u32| match markets.available(0) {
            Some(count) if count < vms.into() => f64::INFINITY,
            _ => markets.price(0).map_or(1.0, |price| price / on_demand_price),
        };
        let price = price_for(job.vms);
        let mut note = *self.notes.on(job.index);
        if note.id != Some(job.id) {
            note = self.admit(job, price);
        }
        // A call inside a slot follows a revocation, so sampling there would see too many outages.
        let at_boundary = job.next_boundary - job.now == self.rules.slot;
        note.revoked |= job.revoked.is_set();
        if job.revoked.is_set() && self.rules.auction == Auction::POSTED {
            let into_slot = self.rules.slot - (job.next_boundary - job.now);
            if self.losses.record_timing(!at_boundary && into_slot != self.rules.notice) {
                self.planners.iter_mut().for_each(Planner::drop_plans);
            }
        }
        if at_boundary {
            self.planners.iter_mut().for_each(|planner| planner.forecast.observe(job.now, price_for(planner.vms)));
            match note.bid {
                Some(bid) if price > bid => self.losses.lasting += u64::from(note.asked_inside),
                Some(bid) if self.losses.record(bid, note.revoked) => {
                    self.planners.iter_mut().for_each(Planner::drop_plans)
                }
                _ => {}
            }
        }
        note.asked_inside = !at_boundary;

        let mut decision = self.choose(job, &note, price);
        let held = if decision.action == Action::BID { Vm::SPOT } else { Vm::ON_DEMAND };
        if job.vm != held {
            note.launched = job.now;
        }
        if at_boundary {
            let kept = note.bid.filter(|_| job.vm == Vm::SPOT);
            note.bid = (decision.action == Action::BID).then(|| kept.unwrap_or(decision.bid));
            note.revoked = false;
        }
        *self.notes.on(job.index) = note;
        decision.bid *= on_demand_price;
        decision
    }
}

impl Adaptive {
    fn admit(&mut self, job: &Job, price: f64) -> Note {
        let exact = Shape::exact(job);
        let is_usual = *self.first_shapes.on(job.stream).get_or_insert(exact) == exact;
        let shape = if is_usual { exact } else { exact.rounded(&self.rules) };
        let step = shape.step(&self.rules);
        let found = self.planners.iter().position(|planner| (planner.vms, planner.forecast.step) == (job.vms, step));
        let planner = found.unwrap_or_else(|| {
            let alike = self.planners.iter().filter(|planner| planner.vms == job.vms).map(|planner| &planner.forecast);
            let forecast = Forecast::new(step, job.now, price, alike.min_by_key(|forecast| forecast.step));
            self.planners.push(Planner::new(job.vms, forecast));
            self.planners.len() - 1
        });
        Note { id: Some(job.id), shape, planner, ..Note::default() }
    }

    fn choose(&mut self, job: &Job, note: &Note, price: f64) -> Decision {
        let rules = self.rules;
        // It keeps to the guard's rule itself, so it meets its deadlines with the guard off too.
        if job.at_risk.is_set() && !(job.vm == Vm::SPOT && job.startup_left == 0 && may_stay_at_risk(&rules)) {
            return Decision::ON_DEMAND;
        }
        if self.training {
            // A job that waits stays longest, and so sees most of the market.
            return if job.at_risk.is_set() { Decision::ON_DEMAND } else { Decision::WAIT };
        }
        if note.asked_inside && self.losses.are_mostly_brief() {
            return Decision::WAIT;
        }
        if self.planners[note.planner].forecast.refresh() {
            self.planners[note.planner].drop_plans();
        }
        if self.planners[note.planner].plan(note.shape).is_none() {
            let used = self.planners.iter().map(Planner::size).sum();
            self.planners[note.planner].make_plan(note.shape, &rules, &self.losses, used);
        }
        let planner = &self.planners[note.planner];
        planner.plan(note.shape).map_or(Decision::ON_DEMAND, |plan| follow(plan, &planner.forecast, job, note, price))
    }
}
