use cirrosim_sdk::cluster::{Batch, Cluster, Decision, Scheduler};
use cirrosim_sdk::{Host, Result};

pub(crate) struct Random;

impl Scheduler for Random {
    const NAME: &str = "random";
    const HELP: &str = "Any available server, with equal chance (R-S in Zhang et al., 2016)";

    fn new(_: &Host) -> Result<Self> {
        Ok(Random)
    }

    fn decide(&mut self, host: &Host, cluster: &Cluster, _: &Batch) -> Decision {
        Decision::place(super::draw_server(host, cluster))
    }
}
