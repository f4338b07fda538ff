//! Backward induction from the deadline, over (progress, delay, VM held, state of the market).

use cirrosim_sdk::Micros;
use cirrosim_sdk::spot::{Auction, Checkpoint};

use super::chain::Chain;
use super::course::{Course, may_stay_at_risk};
use super::grid::{Grid, Using};
use super::plan::{Bid, Plan};

pub(super) fn solve(course: Course, grid: Grid, bids: Vec<Bid>, chain: &Chain) -> Plan {
    let class = |state| chain.class_of(state);
    let wins = |bid: &Bid| (0..grid.states).map(|state| chain.classes.tops[class(state)] <= bid.price).collect();
    let wins: Vec<Vec<bool>> = bids.iter().map(wins).collect();
    let cut_short = |(bid, wins): (&Bid, &Vec<bool>)| {
        let chance = |&wins: &bool| if wins { bid.unseen_loss as f32 } else { bid.early_share as f32 };
        let (mut by_next, mut by_state) = (wins.iter().map(chance).collect::<Vec<_>>(), vec![0.0; grid.states]);
        chain.expect(&mut by_next, &mut by_state);
        by_state
    };
    let width = grid.uses * grid.states;
    let mut solver = Solver {
        course: &course,
        grid,
        bids: &bids,
        chain,
        prices: (0..grid.states).map(|state| chain.classes.prices[class(state)].min(1e6) as f32).collect(),
        cut_short: bids.iter().zip(&wins).map(cut_short).collect(),
        wins,
        stage: 0,
        later: vec![0.0; grid.rows * width],
        kept: vec![0.0; grid.states],
        lost: vec![0.0; grid.states],
        early: vec![0.0; grid.states],
        idle: vec![0.0; grid.states],
    };
    let (mut costs, mut values) = (vec![0.0; grid.size()], solver.later.clone());
    for stage in (0..grid.columns + grid.rows / grid.ticks_per_step + 1).rev() {
        solver.stage = stage;
        let last_row = stage * grid.ticks_per_step;
        let first_row = (last_row + 1).saturating_sub(((course.length + grid.tick - 1) / grid.tick) as usize);
        for row in first_row..grid.rows.min(last_row + 1) {
            let costs = &mut costs[grid.cell(row, (last_row - row) / grid.ticks_per_step)..][..width];
            let (progress, delay) = ((last_row - row) as Micros * grid.tick, row as Micros * grid.tick);
            solver.weigh(progress, delay, costs);
            solver.choose(progress, delay, costs, &mut values[row * width..][..width]);
        }
        std::mem::swap(&mut solver.later, &mut values);
    }
    let at_release = solver.later[..grid.states].to_vec();
    Plan { course, bids, grid, costs, at_release }
}

struct Solver<'a> {
    course: &'a Course,
    grid: Grid,
    bids: &'a [Bid],
    chain: &'a Chain,
    /// By state.
    prices: Vec<f32>,
    /// By bid, then state.
    wins: Vec<Vec<bool>>,
    /// Likewise: the chance that a posted market revokes the VM inside the step.
    cut_short: Vec<Vec<f32>>,
    stage: usize,
    /// By row, what is held, and state: the expected cost from the next stage on.
    later: Vec<f32>,
    /// By next state: the cost to come if the VM is kept, if it is revoked at the step's end or inside it, and after a
    /// step without one.
    kept: Vec<f32>,
    lost: Vec<f32>,
    early: Vec<f32>,
    idle: Vec<f32>,
}

impl Solver<'_> {
    fn steps(&self, time: Micros) -> f32 {
        time as f32 / self.course.step as f32
    }

    fn startup_left(&self, starting: usize) -> Micros {
        let Course { rules, step, .. } = self.course;
        (rules.startup - (self.grid.phases - 1 - starting) as Micros * step).max(0)
    }

    /// The cost of going straight to the end on demand.
    fn finish(&self, progress: Micros, held: Using) -> f32 {
        let startup =
            if let Using::OnDemand(starting) = held { self.startup_left(starting) } else { self.course.rules.startup };
        self.steps(self.course.billed(startup + self.course.length - progress - self.course.optional(progress)))
    }

    /// The cost from the next stage on, for each state.
    fn look_up(&self, delay: Micros, held: Using, mut values: Vec<f32>) -> Vec<f32> {
        let (row, above) = self.grid.split(delay);
        values.fill(0.0);
        for (row, weight) in [(row, 1.0 - above), (row + 1, above)] {
            let progress = (self.stage + 1) as Micros * self.course.step - row as Micros * self.grid.tick;
            if weight == 0.0 || progress >= self.course.length {
                continue;
            }
            if row < self.grid.rows {
                let later = &self.later[row * self.grid.uses * self.grid.states + self.grid.place(held)..];
                values.iter_mut().zip(later).for_each(|(value, later)| *value += weight * later);
            } else {
                let cost = weight * self.finish(progress, held);
                values.iter_mut().for_each(|value| *value += cost);
            }
        }
        values
    }

    /// Fills in the expected cost of each way to spend the next step.
    fn weigh(&mut self, progress: Micros, delay: Micros, costs: &mut [f32]) {
        let (course, grid) = (self.course, self.grid);
        let [mut kept, mut lost, mut early, mut idle] =
            [&mut self.kept, &mut self.lost, &mut self.early, &mut self.idle].map(std::mem::take);
        idle = self.look_up(delay + course.unsaved(progress) + course.step, Using::Nothing, idle);
        for starting in 0..grid.phases {
            let stalled = self.startup_left(starting).min(course.step);
            let reached = course.length.min(progress + course.step - stalled);
            let (ends, next) = (reached == course.length, starting.saturating_sub(1));
            let time = if ends { course.billed(stalled + reached - progress) } else { course.step };

            kept = self.look_up(delay + stalled, Using::OnDemand(next), kept);
            let on_demand = &mut costs[grid.place(Using::OnDemand(starting))..][..grid.states];
            self.chain.expect(&mut kept, on_demand);
            let (paid, most) = (self.steps(time), self.finish(progress, Using::OnDemand(starting)));
            on_demand.iter_mut().for_each(|cost| *cost = if ends { paid } else { most.min(*cost + paid) });

            let setback = if ends {
                course.lost_if_revoked(progress) + course.step - stalled
            } else {
                course.lost_if_revoked(reached)
            };
            lost = self.look_up(delay + stalled + setback, Using::Nothing, lost);
            // What a revocation inside the step takes off the bill.
            let mut spared = 0.0;
            if self.bids.iter().any(|bid| bid.unseen_loss > 0.0 || bid.early_share > 0.0) {
                // These two instants stand for all at which it could come.
                let running = stalled + reached - progress;
                let [first, second] =
                    [running / 4, running - running / 4].map(|at| course.cut_short(progress, stalled, at));
                early = self.look_up(delay + first.delay, Using::Nothing, early);
                kept = self.look_up(delay + second.delay, Using::Nothing, kept);
                early.iter_mut().zip(&kept).for_each(|(first, second)| *first = (*first + second) / 2.0);
                spared = paid - self.steps(first.billed + second.billed) / 2.0;
            }
            for (index, (bid, wins)) in self.bids.iter().zip(&self.wins).enumerate() {
                let spot = &mut costs[grid.place(Using::Spot(index, starting))..][..grid.states];
                kept = self.look_up(delay + stalled, Using::Spot(index, next), kept);
                if ends {
                    kept.fill(0.0);
                }
                if bid.unseen_loss > 0.0 {
                    kept.iter_mut()
                        .zip(&early)
                        .for_each(|(kept, early)| *kept += bid.unseen_loss as f32 * (early - *kept));
                }
                if course.rules.auction == Auction::SEALED {
                    // The market moves before the step is run.
                    let paid = paid - bid.unseen_loss as f32 * spared;
                    for (((kept, idle), price), &wins) in kept.iter_mut().zip(&idle).zip(&self.prices).zip(wins) {
                        *kept = if wins { *kept + price * paid } else { *idle };
                    }
                    self.chain.expect(&mut kept, spot);
                } else {
                    for (((kept, lost), early), &wins) in kept.iter_mut().zip(&lost).zip(&early).zip(wins) {
                        let at_end = if ends { *kept } else { *lost };
                        *kept = if wins { *kept } else { at_end + bid.early_share as f32 * (early - at_end) };
                    }
                    self.chain.expect(&mut kept, spot);
                    for ((cost, price), cut_short) in spot.iter_mut().zip(&self.prices).zip(&self.cut_short[index]) {
                        *cost += price * (paid - cut_short * spared);
                    }
                }
            }
        }
        self.chain.expect(&mut idle, &mut costs[..grid.states]);
        (self.kept, self.lost, self.early, self.idle) = (kept, lost, early, idle);
    }

    /// The Bellman equation: for whatever is held, the cheapest choice that the guard allows.
    fn choose(&mut self, progress: Micros, delay: Micros, costs: &[f32], values: &mut [f32]) {
        let (course, grid, new) = (self.course, self.grid, self.grid.phases - 1);
        let at_risk = course.slack_at(progress, delay) < course.step;
        let of = |using| &costs[grid.place(using)..][..grid.states];
        let lower = |values: &mut [f32], costs: &[f32]| {
            values.iter_mut().zip(costs).for_each(|(value, &cost)| *value = if cost < *value { cost } else { *value });
        };
        let (afresh, held) = values.split_at_mut(grid.states);
        let unused = [false, true].map(|spot| self.steps(course.unused(spot)));
        afresh.iter_mut().zip(of(Using::OnDemand(new))).for_each(|(value, cost)| *value = cost + unused[0]);
        if at_risk && course.rules.checkpoint == Checkpoint::ON_REQUEST {
            afresh.fill(self.finish(progress, Using::Nothing) + unused[0]);
        } else if !at_risk {
            lower(afresh, of(Using::Nothing));
        }
        // A spot VM can be swapped for an on-demand one or given up, but not swapped for another spot VM.
        self.idle.copy_from_slice(afresh);
        for (index, wins) in self.wins.iter().enumerate().filter(|_| !at_risk) {
            let sealed = course.rules.auction == Auction::SEALED;
            for (((value, cost), price), &wins) in
                afresh.iter_mut().zip(of(Using::Spot(index, new))).zip(&self.prices).zip(wins)
            {
                let cost = cost + price.min(1.0) * unused[1];
                *value = if (wins || sealed) && cost < *value { cost } else { *value };
            }
        }
        for starting in 0..grid.phases {
            let values = &mut held[grid.place(Using::OnDemand(starting)) - grid.states..][..grid.states];
            values.copy_from_slice(afresh);
            lower(values, of(Using::OnDemand(starting)));
            for index in 0..self.bids.len() {
                let values = &mut held[grid.place(Using::Spot(index, starting)) - grid.states..][..grid.states];
                values.copy_from_slice(&self.idle);
                if !at_risk || starting == 0 && may_stay_at_risk(&course.rules) {
                    lower(values, of(Using::Spot(index, starting)));
                }
            }
        }
    }
}
