//! Revocations inside a slot, of which samples of the market show too little or nothing.

/// A bid is taken to have lasted this many slots before it was first tried.
const PRIOR_SLOTS: f64 = 8.0;

#[derive(Default)]
pub(super) struct Losses {
    tallies: Vec<Tally>,
    unseen: u64,
    /// Revocations inside a slot whose cause was still there at its end.
    pub(super) lasting: u64,
    /// Of a posted market's revocations: those at a boundary, and those inside a slot.
    timings: [u64; 2],
}

struct Tally {
    bid: f64,
    slots: f64,
    losses: f64,
}

impl Losses {
    /// Notes a slot at both of whose ends a bid won. Says if plans are out of date: each time that the losses double.
    pub(super) fn record(&mut self, bid: f64, lost: bool) -> bool {
        let at = self.tallies.iter().position(|tally| tally.bid == bid).unwrap_or(self.tallies.len());
        if at == self.tallies.len() {
            self.tallies.push(Tally { bid, slots: 0.0, losses: 0.0 });
        }
        self.tallies[at].slots += 1.0;
        self.tallies[at].losses += f64::from(lost);
        self.unseen += u64::from(lost);
        lost && self.unseen.is_power_of_two()
    }

    /// Notes when a revocation came. Says if plans are out of date, likewise.
    pub(super) fn record_timing(&mut self, is_inside: bool) -> bool {
        self.timings[usize::from(is_inside)] += 1;
        is_inside && self.timings[1].is_power_of_two()
    }

    pub(super) fn early_share(&self) -> f64 {
        self.timings[1] as f64 / (self.timings[0] + self.timings[1] + 1) as f64
    }

    /// Whether spot is usually back by the end of the slot in which it was lost.
    pub(super) fn are_mostly_brief(&self) -> bool {
        self.unseen > self.lasting
    }

    /// The chance of one in so many slots. A bid loses at least as often as all the higher ones together.
    pub(super) fn chance(&self, bid: f64, slots: f64) -> f64 {
        let in_a_slot = |counts: &dyn Fn(f64) -> bool| {
            let tallies = self.tallies.iter().filter(|tally| counts(tally.bid));
            let (losses, slots) = tallies.fold((0.0, 0.0), |sum, tally| (sum.0 + tally.losses, sum.1 + tally.slots));
            losses / (slots + PRIOR_SLOTS)
        };
        1.0 - libm::pow(1.0 - in_a_slot(&|other| other == bid).max(in_a_slot(&|other| other >= bid)), slots)
    }
}
