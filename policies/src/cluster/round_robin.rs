use cirrosim_sdk::cluster::{Batch, Cluster, Decision, Scheduler, ServerSet};
use cirrosim_sdk::{Episode, Host, Result};

#[derive(Default)]
pub(crate) struct RoundRobin {
    /// Finds the next server at once, even across a long stretch of servers that are down.
    available: ServerSet,
    next: u32,
}

impl Scheduler for RoundRobin {
    const NAME: &str = "round-robin";
    const HELP: &str = "The next available server after the last one chosen";

    fn new(_: &Host) -> Result<Self> {
        Ok(RoundRobin::default())
    }

    fn begin(&mut self, _: &Host, _: &Episode, cluster: &Cluster) -> Result {
        *self = RoundRobin::default();
        cluster.available_servers().iter().for_each(|&server| self.available.insert(server));
        Ok(())
    }

    fn decide(&mut self, _: &Host, cluster: &Cluster, _: &Batch) -> Decision {
        for change in cluster.changes().filter(|change| change.task_type.is_none()) {
            if cluster.is_available(change.server) {
                self.available.insert(change.server);
            } else {
                self.available.remove(change.server);
            }
        }
        let server = self.available.first_from(self.next).or_else(|| self.available.first_from(0));
        server.inspect(|server| self.next = server + 1).map_or(Decision::REJECT, Decision::place)
    }
}
