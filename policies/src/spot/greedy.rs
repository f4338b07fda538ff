//! Wu et al. (2024), "Can't Be Late": the greedy baseline.

use cirrosim_sdk::spot::{Bidder, Decision, Job, Markets, Rules, Vm};
use cirrosim_sdk::{Episode, Host, Result};

use super::{bid_on_demand_price, spot_on_offer};

#[derive(Default)]
pub(crate) struct Greedy {
    rules: Rules,
}

/// The safety net: the slots left are only just enough for the work and two start-ups.
pub(super) fn needs_safety_net(job: &Job, rules: &Rules) -> bool {
    let needed = job.work - job.done + 2 * rules.startup;
    (needed + rules.slot - 1) / rules.slot >= (job.deadline - job.now) / rules.slot
}

impl Bidder for Greedy {
    const NAME: &str = "greedy";
    const HELP: &str = "Takes spot whenever it can, and on-demand only when it must (Wu et al., 2024)";

    fn new(_: &Host) -> Result<Self> {
        Ok(Greedy::default())
    }

    fn begin(&mut self, _: &Host, _: &Episode, rules: &Rules) -> Result {
        self.rules = *rules;
        Ok(())
    }

    fn decide(&mut self, _: &Host, job: &Job, markets: &Markets) -> Decision {
        if job.vm == Vm::SPOT {
            bid_on_demand_price(markets)
        } else if needs_safety_net(job, &self.rules) {
            Decision::ON_DEMAND
        } else if spot_on_offer(job, markets) {
            bid_on_demand_price(markets)
        } else {
            Decision::WAIT
        }
    }
}
