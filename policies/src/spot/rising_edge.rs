//! Yi, Kondo and Andrzejak (2010): a rising price is the sign of a revocation to come.

use cirrosim_sdk::spot::{Bidder, Decision, Job, JobEnd, Markets, Rules};
use cirrosim_sdk::{Episode, Host, Param, Result};

use super::Notes;
use super::fixed_bid::FixedBid;

pub(crate) struct RisingEdge {
    bidder: FixedBid,
    last_price: Notes<Option<f64>>,
}

impl Bidder for RisingEdge {
    const NAME: &str = "rising-edge";
    const HELP: &str = "Bids like fixed-bid, and checkpoints when the price has risen (Yi, Kondo and Andrzejak, 2010)";
    const PARAMS: &[Param] = FixedBid::PARAMS;

    fn new(host: &Host) -> Result<Self> {
        Ok(RisingEdge { bidder: FixedBid::new(host)?, last_price: Notes::default() })
    }

    fn begin(&mut self, host: &Host, _: &Episode, rules: &Rules) -> Result {
        super::warn_unless_checkpoints_are_on_request(host, rules);
        Ok(())
    }

    fn decide(&mut self, host: &Host, job: &Job, markets: &Markets) -> Decision {
        let price = markets.price(0);
        let last = std::mem::replace(self.last_price.on(job.index), price);
        self.bidder.decide(host, job, markets).with_checkpoint(last.is_some() && price > last)
    }

    fn job_ended(&mut self, _: &Host, end: &JobEnd) {
        *self.last_price.on(end.index) = None;
    }
}
