//! The layout of a plan's table. Progress and delay lie on a grid of ticks, and add up to whole steps.

use cirrosim_sdk::Micros;

use super::course::Course;

/// What a job holds, or uses for a step. The number is how many more steps begin with the VM still starting.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Using {
    Nothing,
    OnDemand(usize),
    /// With an index into the plan's bids.
    Spot(usize, usize),
}

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub(super) tick: Micros,
    pub(super) ticks_per_step: usize,
    /// One for each delay.
    pub(super) rows: usize,
    /// One for each step of progress.
    pub(super) columns: usize,
    /// The steps that a VM spends starting, and one for a VM that has started.
    pub(super) phases: usize,
    /// The values of [`Using`].
    pub(super) uses: usize,
    pub(super) states: usize,
}

impl Grid {
    /// `ticks_per_step` divides the step.
    pub(super) fn new(course: &Course, ticks_per_step: usize, bids: usize, states: usize) -> Grid {
        let (tick, phases) = (course.step / ticks_per_step as Micros, course.starting_steps() + 1);
        let (rows, columns) = ((course.slack / tick) as usize + 2, (course.length / course.step) as usize + 1);
        Grid { tick, ticks_per_step, rows, columns, phases, uses: 1 + (1 + bids) * phases, states }
    }

    pub(super) fn size(&self) -> usize {
        self.rows.saturating_mul(self.columns).saturating_mul(self.uses * self.states)
    }

    pub(super) fn place(&self, using: Using) -> usize {
        self.states
            * match using {
                Using::Nothing => 0,
                Using::OnDemand(starting) => 1 + starting,
                Using::Spot(bid, starting) => 1 + (1 + bid) * self.phases + starting,
            }
    }

    pub(super) fn cell(&self, row: usize, column: usize) -> usize {
        (row * self.columns + column) * self.uses * self.states
    }

    /// The row at or below a delay, and the weight of the row above.
    pub(super) fn split(&self, delay: Micros) -> (usize, f32) {
        ((delay / self.tick) as usize, (delay % self.tick) as f32 / self.tick as f32)
    }
}
