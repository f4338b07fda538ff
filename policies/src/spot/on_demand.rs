use cirrosim_sdk::spot::{Bidder, Decision, Job, Markets};
use cirrosim_sdk::{Host, Result};

pub(crate) struct OnDemand;

impl Bidder for OnDemand {
    const NAME: &str = "on-demand";
    const HELP: &str = "Always buys on demand";

    fn new(_: &Host) -> Result<Self> {
        Ok(OnDemand)
    }

    fn decide(&mut self, _: &Host, _: &Job, _: &Markets) -> Decision {
        Decision::ON_DEMAND
    }
}
