//! The checkpoint interval of Young (1974) and Daly (2006), with revocations for failures.

use cirrosim_sdk::spot::{Bidder, Decision, Job, JobEnd, Markets, Rules, Vm};
use cirrosim_sdk::{Episode, Host, Micros, Param, Result};

use super::Notes;
use super::fixed_bid::FixedBid;

pub(crate) struct YoungDaly {
    bidder: FixedBid,
    rules: Rules,
    /// When each job last bid, unless the guard overrode it.
    bid_at: Notes<Option<Micros>>,
    spot_time: f64,
    revocations: u64,
}

impl Bidder for YoungDaly {
    const NAME: &str = "young-daly";
    const HELP: &str = "Bids like fixed-bid, and checkpoints every sqrt(2 x overhead x mean spot lifetime)";
    const PARAMS: &[Param] = FixedBid::PARAMS;

    fn new(host: &Host) -> Result<Self> {
        Ok(YoungDaly {
            bidder: FixedBid::new(host)?,
            rules: Rules::default(),
            bid_at: Notes::default(),
            spot_time: 0.0,
            revocations: 0,
        })
    }

    fn begin(&mut self, host: &Host, _: &Episode, rules: &Rules) -> Result {
        super::warn_unless_checkpoints_are_on_request(host, rules);
        self.rules = *rules;
        Ok(())
    }

    fn decide(&mut self, host: &Host, job: &Job, markets: &Markets) -> Decision {
        self.observe(job.index, job.now, job.vm == Vm::SPOT, job.revoked.is_set());
        *self.bid_at.on(job.index) = (!(job.at_risk.is_set() && self.rules.guard.is_set())).then_some(job.now);
        // VMs that outlive their job count too: leaving them out would make lifetimes look short. Until the first
        // revocation, the time survived so far stands in for the mean.
        let lifetime = self.spot_time / self.revocations.max(1) as f64;
        let interval = (2.0 * self.rules.checkpoint_overhead as f64 * lifetime).sqrt();
        self.bidder
            .decide(host, job, markets)
            .with_checkpoint(job.done > job.saved && (job.done - job.saved) as f64 >= interval)
    }

    fn job_ended(&mut self, _: &Host, end: &JobEnd) {
        self.observe(end.index, end.now, !end.missed.is_set(), end.revoked.is_set());
    }
}

impl YoungDaly {
    fn observe(&mut self, job: u32, now: Micros, held: bool, revoked: bool) {
        if let Some(since) = self.bid_at.on(job).take().filter(|_| held || revoked) {
            self.spot_time += (now - since) as f64;
            self.revocations += u64::from(revoked);
        }
    }
}
