use cirrosim_sdk::spot::{Bidder, Decision, Job, Markets};
use cirrosim_sdk::{Host, Param, Result};

pub(crate) struct FixedBid {
    bid: Option<f64>,
}

impl Bidder for FixedBid {
    const NAME: &str = "fixed-bid";
    const HELP: &str = "Always bids the same price";
    const PARAMS: &[Param] =
        &[Param::number("bid", "Per VM and hour; the on-demand price if unset").range(0.0, f64::INFINITY)];

    fn new(host: &Host) -> Result<Self> {
        Ok(FixedBid { bid: host.param("bid")? })
    }

    fn decide(&mut self, _: &Host, _: &Job, markets: &Markets) -> Decision {
        self.bid.map_or_else(|| super::bid_on_demand_price(markets), Decision::bid)
    }
}
