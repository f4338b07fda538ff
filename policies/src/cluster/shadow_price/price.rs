//! The price of a pool's time: what one more VM in it would earn in a second.
//!
//! That spare VM is imagined. In each batch it takes the task that would gain most from it, and earns the gain on top
//! of the price of the time that the task takes. Where a real VM is idle there is nothing to gain, and the price falls.

/// A price remembers this many turns of a VM.
const MEMORY: f64 = 16.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Price {
    pub(super) per_second: f64,
    /// The idle VMs that the last task found.
    pub(super) idle: u32,
    /// The spare VM's earnings and their time, both fading.
    earned: f64,
    seconds: f64,
    /// The best offer in this batch.
    gain: f64,
    charged_seconds: f64,
}

impl Price {
    /// A task would gain this much from the spare VM, after paying for so many seconds of it.
    pub(super) fn offer(&mut self, gain: f64, charged_seconds: f64) {
        if gain > self.gain {
            (self.gain, self.charged_seconds) = (gain, charged_seconds);
        }
    }

    /// Ends a batch that the spare VM waited for. `turn` is the seconds that a VM takes to get a mean task and run it.
    pub(super) fn settle(&mut self, waited: f64, turn: f64, servers: usize) {
        // Chance leaves about the root of a full pool idle. Many more mean that the price is out of date.
        let memory = MEMORY * turn / (1.0 + f64::from(self.idle) * f64::from(self.idle) / servers as f64);
        let kept = memory / (memory + waited);
        self.earned = kept * self.earned + self.gain + self.per_second * self.charged_seconds;
        self.seconds = kept * self.seconds + waited + self.charged_seconds;
        self.per_second = self.earned / self.seconds;
        (self.gain, self.charged_seconds) = (0.0, 0.0);
    }
}
