//! A job as the planner sees it: how long it runs, how long it may be delayed, and what a lost VM sets it back.

use cirrosim_sdk::spot::{Auction, Billing, Checkpoint, Rules};
use cirrosim_sdk::{HOUR, Micros};

/// Slack of this many times the running time is as good as more, where a job is too large to plan in full.
pub(super) const AMPLE_SLACK: Micros = 4;

#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) rules: Rules,
    /// The time between the plan's decisions: a multiple of the slot.
    pub(super) step: Micros,
    /// The running time from one checkpoint's end to the next one's; 0 if work is never lost.
    pub(super) period: Micros,
    pub(super) work: Micros,
    /// The running time, checkpoints included.
    pub(super) length: Micros,
    /// The slack at release.
    pub(super) slack: Micros,
}

/// What a step comes to if its VM is revoked inside it.
pub(super) struct ShortStep {
    pub(super) delay: Micros,
    pub(super) billed: Micros,
}

impl Course {
    /// Stands for the period of a job that is never saved.
    pub(super) const NO_CHECKPOINTS: Micros = Micros::MAX / 4;

    pub(super) fn new(rules: &Rules, step: Micros, period: Micros, work: Micros, slack: Micros) -> Course {
        let course = Course { rules: *rules, step, period, work, length: 0, slack };
        Course { length: course.run_time(work), ..course }
    }

    pub(super) fn run_time(&self, work: Micros) -> Micros {
        let overhead = self.rules.checkpoint_overhead;
        if self.period == 0 { work } else { work + (work - 1) / (self.period - overhead) * overhead }
    }

    /// The running time that is lost with the VM, `progress` into the job.
    pub(super) fn unsaved(&self, progress: Micros) -> Micros {
        if self.period == 0 { 0 } else { progress % self.period }
    }

    /// The same after a revocation, whose notice may leave time for a checkpoint.
    pub(super) fn lost_if_revoked(&self, progress: Micros) -> Micros {
        let Rules { notice, slot, checkpoint, checkpoint_overhead, .. } = self.rules;
        let is_saved = checkpoint != Checkpoint::NEVER && notice > 0 && checkpoint_overhead <= notice.min(slot);
        if is_saved { 0 } else { self.unsaved(progress) }
    }

    /// The time of the checkpoints ahead that can be left out, and that the guard therefore does not count.
    pub(super) fn optional(&self, progress: Micros) -> Micros {
        if self.rules.checkpoint != Checkpoint::ON_REQUEST {
            return 0;
        }
        ((self.length - 1) / self.period - progress / self.period).max(0) * self.rules.checkpoint_overhead
    }

    /// The guard's slack, once the job has spent `delay` on anything but progress that it still has.
    pub(super) fn slack_at(&self, progress: Micros, delay: Micros) -> Micros {
        self.slack - delay - self.unsaved(progress) - (self.optional(0) - self.optional(progress))
    }

    /// What a VM is billed for if it runs for `time` and the job then ends.
    pub(super) fn billed(&self, time: Micros) -> Micros {
        match billing_unit(&self.rules) {
            unit @ 1.. if unit <= self.step => (time + unit - 1) / unit * unit,
            _ => time,
        }
    }

    /// A step whose VM is revoked `at` into it, and spends its first `stalled` starting.
    pub(super) fn cut_short(&self, progress: Micros, stalled: Micros, at: Micros) -> ShortStep {
        let ran = self.step.min(at + self.rules.notice);
        let reached = (progress + (ran - stalled).max(0)).min(self.length - 1);
        let gained = reached - self.lost_if_revoked(reached) - progress;
        let billed = if self.rules.billing == Billing::EC2_HOURLY { ran - ran % HOUR } else { self.billed(ran) };
        ShortStep { delay: self.step - gained, billed }
    }

    /// The time that a VM is on average billed for and does not run, where bills come in units longer than a step.
    pub(super) fn unused(&self, spot: bool) -> Micros {
        let is_refunded = spot && self.rules.billing == Billing::EC2_HOURLY;
        if is_refunded { 0 } else { (billing_unit(&self.rules) - self.step).max(0) / 2 }
    }

    /// How many decisions find a new VM still starting, the one that launches it included.
    pub(super) fn starting_steps(&self) -> usize {
        ((self.rules.startup + self.step - 1) / self.step) as usize
    }
}

/// Bills are rounded up to this; 0 if they are not.
pub(super) fn billing_unit(rules: &Rules) -> Micros {
    match rules.billing {
        Billing::ROUNDED => rules.billing_unit,
        Billing::EC2_HOURLY => HOUR,
        _ => 0,
    }
}

/// Whether a job at risk may keep a spot VM that has started: a revocation loses nothing and is answered at once.
pub(super) fn may_stay_at_risk(rules: &Rules) -> bool {
    rules.auction == Auction::POSTED && rules.checkpoint == Checkpoint::CONTINUOUS
}
