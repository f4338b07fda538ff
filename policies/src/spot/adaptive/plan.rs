//! The expected cost of every choice on a course, in steps of on-demand time.

use cirrosim_sdk::Micros;

use super::course::Course;
use super::grid::{Grid, Using};

/// A bid that the plan may make.
#[derive(Clone, Copy)]
pub(super) struct Bid {
    /// As a share of the on-demand price.
    pub(super) price: f64,
    /// The chance in each step of a revocation that samples of the market do not show.
    pub(super) unseen_loss: f64,
    /// The share of the revocations that they do show which comes inside a step, and not at its end.
    pub(super) early_share: f64,
}

pub(super) struct Plan {
    pub(super) course: Course,
    pub(super) bids: Vec<Bid>,
    pub(super) grid: Grid,
    /// By cell, what is used for the next step, and state: the expected cost to the job's end.
    pub(super) costs: Vec<f32>,
    /// By state: the expected cost of the whole job.
    pub(super) at_release: Vec<f32>,
}

impl Plan {
    pub(super) fn size(&self) -> usize {
        self.costs.len()
    }

    /// The expected cost of each choice near a point of the course, over the states that the market may be in.
    pub(super) fn costs_at(
        &self,
        progress: Micros,
        delay: Micros,
        states: impl Iterator<Item = (usize, f64)> + Clone,
    ) -> impl Fn(Using) -> f64 {
        let (grid, course) = (&self.grid, &self.course);
        let stage = (progress + delay + course.step / 2) / course.step;
        // Off the grid, keep what matters more: the place between two checkpoints, or else the slack.
        let delay = if course.period > 0 { (stage * course.step - progress).max(0) } else { delay };
        let (row, above) = grid.split(delay);
        let cells = [(row, 1.0 - above), (row + 1, above)].map(|(row, weight)| {
            let row = row.min(grid.rows - 1);
            let offset = (row as Micros * grid.tick + course.step - 1) / course.step;
            let last = (course.length - 1 - (offset * course.step - row as Micros * grid.tick)).max(0) / course.step;
            (grid.cell(row, (stage - offset).clamp(0, last) as usize), f64::from(weight))
        });
        move |using| {
            let place = grid.place(using);
            let at = |state: usize| {
                cells.iter().map(|&(cell, weight)| weight * f64::from(self.costs[cell + place + state])).sum::<f64>()
            };
            states.clone().map(|(state, chance)| chance * at(state)).sum()
        }
    }
}
