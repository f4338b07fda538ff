//! The cluster model's part of the ABI.

mod batch;
mod state;

use std::ffi::c_void;

pub use batch::{Batch, BatchColumns, Task};
pub use state::{Change, Cluster, ClusterColumns, Estimate};

use crate::{Episode, Flag, Micros, SECOND, enumeration, size};

pub const MODEL: &str = "cluster";
/// Later than every instant.
pub const NEVER: Micros = Micros::MAX;
/// In the column of changed types: the whole server.
pub const ALL_TYPES: u32 = u32::MAX;
/// In a decision: the first task that is still pending.
pub const OLDEST: u32 = u32::MAX;
/// No service time is longer, so that adding one to an instant cannot overflow.
const LONGEST: Micros = 1 << 61;

enumeration! {
    /// What a failure does to a server's tasks.
    OnFailure { DRAIN = 0, CRASH = 1 }
}

enumeration! {
    /// What becomes of a pending task.
    Action { PLACE = 0, HOLD = 1, REJECT = 2 }
}

/// The scenario's fields of the same names. What does not apply is 0. Sizes are in million instructions.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    #[doc(hidden)]
    pub size: u32,
    pub server_count: u32,
    /// Each server has one VM for each type, which runs at `mips / task_types`.
    pub task_types: u32,
    pub on_failure: OnFailure,
    /// 0 if each task is decided as it arrives.
    pub slot: Micros,
    /// No task arrives later.
    pub horizon: Micros,
    pub benefit: f64,
    pub per_joule: f64,
    pub penalty: f64,
    /// Of the size distribution, or of a trace's training tasks. 0 if there is no such mean.
    pub mean_size: f64,
    pub warning: Micros,
    pub recall: f64,
    pub retry: Flag,
}

impl Rules {
    /// How long a task of this size runs on one VM of a server of this speed.
    #[inline]
    pub fn service_time(&self, size: f64, mips: f64) -> Micros {
        let time = size * (f64::from(self.task_types) * SECOND as f64) / mips + 0.5;
        let time = if time > 1.0 { time } else { 1.0 };
        let time = if time < LONGEST as f64 { time } else { LONGEST as f64 };
        // SAFETY: it is from 1 to `LONGEST`, even if it was NaN. `as` would check that again, for every candidate.
        unsafe { time.to_int_unchecked() }
    }

    /// What a task earns if it completes this long after its decision time (Zhang et al., 2016, Eq. 2 and 3).
    #[inline]
    pub fn benefit_of(&self, size: f64, elapsed: Micros) -> f64 {
        self.benefit * size * SECOND as f64 / elapsed as f64
    }
}

/// A scheduler's answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    #[doc(hidden)]
    pub size: u32,
    pub action: Action,
    /// An index into the batch, or [`OLDEST`].
    pub task: u32,
    pub server: u32,
    pub until: Micros,
}

impl Decision {
    /// Rejects the oldest pending task.
    pub const REJECT: Decision =
        Decision { size: size::<Decision>(), action: Action::REJECT, task: OLDEST, server: 0, until: 0 };

    /// Queues the oldest pending task on a server. It is rejected if the server is unavailable or too slow.
    #[inline]
    pub const fn place(server: u32) -> Decision {
        Decision { action: Action::PLACE, server, ..Decision::REJECT }
    }

    /// Holds the oldest pending task until the first slot boundary at or after an instant, which must be after now.
    #[inline]
    pub const fn hold(until: Micros) -> Decision {
        Decision { action: Action::HOLD, until, ..Decision::REJECT }
    }

    /// The same for the task at this index of the batch, which is not its [`Task::id`].
    #[inline]
    pub const fn for_task(self, index: u32) -> Decision {
        Decision { task: index, ..self }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Calls {
    pub size: u32,
    pub decide: Option<unsafe extern "C" fn(*mut c_void, *const Cluster, *const Batch, *mut Decision)>,
    pub begin: Option<unsafe extern "C" fn(*mut c_void, *const Episode, *const Cluster)>,
    pub review: Option<unsafe extern "C" fn(*mut c_void, *const Cluster, f64) -> Micros>,
    pub end: Option<unsafe extern "C" fn(*mut c_void, f64)>,
}

/// Declares the methods that lend a view's columns as slices.
macro_rules! columns {
    ($view:ident => $count:expr; $($(#[$doc:meta])* $name:ident: $entry:ty),* $(,)?) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&self) -> &'a [$entry] {
            let $view = self;
            // SAFETY: `new` checked the column's length against this count, and borrowed it for 'a.
            unsafe { std::slice::from_raw_parts(self.$name, $count as usize) }
        }
    )*};
}
use columns;
