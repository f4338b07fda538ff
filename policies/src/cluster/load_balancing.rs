use cirrosim_sdk::cluster::{BacklogIndex, Batch, Cluster, Decision, Scheduler};
use cirrosim_sdk::{Episode, Host, Result};

#[derive(Default)]
pub(crate) struct LoadBalancing {
    index: BacklogIndex,
}

impl Scheduler for LoadBalancing {
    const NAME: &str = "load-balancing";
    const HELP: &str = "The VM with the least backlog, ties at random (L-B in Zhang et al., 2016)";

    fn new(_: &Host) -> Result<Self> {
        Ok(LoadBalancing::default())
    }

    fn begin(&mut self, _: &Host, _: &Episode, cluster: &Cluster) -> Result {
        self.index = BacklogIndex::new(cluster);
        Ok(())
    }

    fn decide(&mut self, host: &Host, cluster: &Cluster, batch: &Batch) -> Decision {
        self.index.update(cluster);
        let server = self.index.least_backlog(cluster, batch.oldest().task_type, |ties| host.random_below(ties));
        server.map_or(Decision::REJECT, Decision::place)
    }
}
