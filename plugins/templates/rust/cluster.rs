//! Draws a few servers at random, and gives the task to the one that would finish it first.

use cirrosim_sdk::cluster::{Batch, Cluster, Decision, Scheduler};
use cirrosim_sdk::{Host, Param, Result};

struct Policy {
    samples: i64,
}

impl Scheduler for Policy {
    const NAME: &str = "my-policy";
    const HELP: &str = "The earliest finish among a few random servers";
    const PARAMS: &[Param] = &[Param::integer("samples", "How many servers to draw").default("4").range(1.0, 1000.0)];

    fn new(host: &Host) -> Result<Self> {
        Ok(Policy { samples: host.param("samples")? })
    }

    // Called for each task. Chance comes from the host, so that a seed always gives the same result.
    fn decide(&mut self, host: &Host, cluster: &Cluster, batch: &Batch) -> Decision {
        let (task, servers) = (batch.oldest(), cluster.available_servers());
        let drawn = (0..self.samples).map(|_| servers[host.random_below(servers.len() as u64) as usize]);
        drawn.min_by_key(|&server| cluster.finish(&task, server)).map_or(Decision::REJECT, Decision::place)
    }
}

cirrosim_sdk::export!(Policy);
