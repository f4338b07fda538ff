//! Mitzenmacher (2001), "The power of two choices in randomized load balancing".

use cirrosim_sdk::cluster::{Batch, Cluster, Decision, Scheduler};
use cirrosim_sdk::{Host, Param, Result};

pub(crate) struct PowerOfTwo {
    choices: i64,
}

impl Scheduler for PowerOfTwo {
    const NAME: &str = "power-of-two";
    const HELP: &str = "Of a few servers drawn at random, the VM with the fewest tasks";
    const PARAMS: &[Param] =
        &[Param::integer("choices", "How many servers to draw, with replacement").default("2").range(1.0, 1000.0)];

    fn new(host: &Host) -> Result<Self> {
        Ok(PowerOfTwo { choices: host.param("choices")? })
    }

    fn decide(&mut self, host: &Host, cluster: &Cluster, batch: &Batch) -> Decision {
        let task_type = batch.oldest().task_type;
        let drawn = (0..self.choices).map(|_| super::draw_server(host, cluster));
        // Of equals, `min_by_key` keeps the first.
        let server = drawn.min_by_key(|&server| cluster.queue_length()[cluster.vm(server, task_type)]);
        server.map_or(Decision::REJECT, Decision::place)
    }
}
