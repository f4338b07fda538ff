//! Min-min: of all pending tasks and all servers, take the pair that finishes first, and repeat.
//!
//! On any VM a smaller task finishes no later than a larger one, and types do not share VMs. So taking the tasks
//! smallest first gives the same placements as trying every pair.

use cirrosim_sdk::cluster::{BacklogIndex, Batch, Cluster, Decision, Scheduler};
use cirrosim_sdk::{Episode, Host, Result};

#[derive(Default)]
pub(crate) struct MinMin {
    index: BacklogIndex,
    /// Indices into the batch, the next task last.
    plan: Vec<u32>,
}

impl Scheduler for MinMin {
    const NAME: &str = "min-min";
    const HELP: &str = "Of a slot's tasks, the one that can finish first goes first, to the server that finishes it";

    fn new(_: &Host) -> Result<Self> {
        Ok(MinMin::default())
    }

    fn begin(&mut self, _: &Host, _: &Episode, cluster: &Cluster) -> Result {
        self.index = BacklogIndex::new(cluster);
        Ok(())
    }

    fn decide(&mut self, _: &Host, cluster: &Cluster, batch: &Batch) -> Decision {
        self.index.update(cluster);
        if batch.is_new() {
            let size = |task: &u32| batch.task_size()[*task as usize];
            self.plan.extend((0..batch.count()).rev());
            self.plan.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        let task = self.plan.pop().unwrap_or(batch.oldest_index());
        let server = self.index.earliest_finish(cluster, &batch.task(task));
        server.map_or(Decision::REJECT, Decision::place).for_task(task)
    }
}
