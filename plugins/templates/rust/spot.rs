//! Waits for a bargain while there is time to spare, and pays up to the on-demand price when there is not.

use cirrosim_sdk::spot::{Bidder, Decision, Job, Markets};
use cirrosim_sdk::{Host, Micros, Param, Result};

struct Policy {
    bargain: f64,
    reserve: Micros,
}

impl Bidder for Policy {
    const NAME: &str = "my-policy";
    const HELP: &str = "Bids low while there is time to spare";
    const PARAMS: &[Param] = &[
        Param::number("bargain", "The low bid, as a share of the on-demand price").default("0.3").range(0.0, 1.0),
        Param::duration("reserve", "With no more slack than this, it bids the on-demand price").default("4h"),
    ];

    fn new(host: &Host) -> Result<Self> {
        Ok(Policy { bargain: host.param("bargain")?, reserve: host.param("reserve")? })
    }

    // Called for each job in each slot. The other answers are `Decision::WAIT` and `Decision::ON_DEMAND`.
    fn decide(&mut self, _: &Host, job: &Job, markets: &Markets) -> Decision {
        let Some(on_demand) = markets.on_demand_price(0) else { return Decision::WAIT };
        Decision::bid(if job.slack > self.reserve { self.bargain * on_demand } else { on_demand })
    }
}

cirrosim_sdk::export!(Policy);
