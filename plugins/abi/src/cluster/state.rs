//! The servers and their VMs, as a scheduler sees them.

use super::{ALL_TYPES, Batch, NEVER, Rules, Task, columns};
use crate::{Micros, SECOND, size};

type EstimateFunction =
    unsafe extern "C" fn(*const Cluster, *const Batch, u32, u32, Micros, *mut f64, *mut f64) -> Micros;

/// The data centre at one instant. Methods that take a server or a type panic if it does not exist.
#[repr(C)]
pub struct Cluster<'a> {
    pub(crate) size: u32,
    pub(crate) available_count: u32,
    pub(crate) rules: &'a Rules,
    pub(crate) now: Micros,
    pub(crate) next_boundary: Micros,
    pub(crate) mips: *const f64,
    pub(crate) idle_watts: *const f64,
    pub(crate) busy_watts: *const f64,
    pub(crate) available: *const u8,
    pub(crate) engaged: *const u32,
    pub(crate) on_until: *const Micros,
    pub(crate) busy_until: *const Micros,
    pub(crate) queue_length: *const u32,
    pub(crate) available_servers: *const u32,
    pub(crate) change_count: u64,
    pub(crate) changed_server: *const u32,
    pub(crate) changed_type: *const u32,
    pub(crate) first_change: u64,
    pub(crate) estimate: EstimateFunction,
}

/// What the engine keeps behind a [`Cluster`].
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct ClusterColumns {
    pub mips: Vec<f64>,
    pub idle_watts: Vec<f64>,
    pub busy_watts: Vec<f64>,
    pub available: Vec<u8>,
    pub engaged: Vec<u32>,
    pub on_until: Vec<Micros>,
    pub busy_until: Vec<Micros>,
    pub queue_length: Vec<u32>,
    pub available_servers: Vec<u32>,
    pub changed_server: Vec<u32>,
    pub changed_type: Vec<u32>,
    pub first_change: u64,
}

/// Something that may differ from what the last decision saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    pub server: u32,
    /// The VM whose queue changed. `None` for the whole server, as always when its availability has changed.
    pub task_type: Option<u32>,
}

/// What a placement would bring, if no crash undoes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// When the task would finish, deadline or not.
    pub finish: Micros,
    pub benefit: f64,
    /// The energy that it would add before the instant that was asked about.
    pub joules: f64,
}

impl<'a> Cluster<'a> {
    /// Panics unless the columns have the lengths that the rules give.
    #[doc(hidden)]
    #[inline]
    pub fn new(rules: &'a Rules, columns: &'a ClusterColumns, now: Micros, next_boundary: Micros) -> Self {
        let ClusterColumns { mips, idle_watts, busy_watts, available, engaged, on_until, .. } = columns;
        let ClusterColumns { busy_until, queue_length, available_servers, changed_server, changed_type, .. } = columns;
        let servers = rules.server_count as usize;
        assert!(
            mips.len() == servers
                && idle_watts.len() == servers
                && busy_watts.len() == servers
                && available.len() == servers
                && engaged.len() == servers
                && on_until.len() == servers
                && busy_until.len() as u64 == vm_count(rules)
                && queue_length.len() == busy_until.len()
                && changed_server.len() == changed_type.len(),
            "a cluster's columns do not fit its rules"
        );
        Cluster {
            size: size::<Self>(),
            available_count: available_servers.len() as u32,
            rules,
            now,
            next_boundary,
            mips: mips.as_ptr(),
            idle_watts: idle_watts.as_ptr(),
            busy_watts: busy_watts.as_ptr(),
            available: available.as_ptr(),
            engaged: engaged.as_ptr(),
            on_until: on_until.as_ptr(),
            busy_until: busy_until.as_ptr(),
            queue_length: queue_length.as_ptr(),
            available_servers: available_servers.as_ptr(),
            change_count: changed_server.len() as u64,
            changed_server: changed_server.as_ptr(),
            changed_type: changed_type.as_ptr(),
            first_change: columns.first_change,
            estimate,
        }
    }

    #[inline]
    pub fn rules(&self) -> &'a Rules {
        self.rules
    }

    #[inline]
    pub fn now(&self) -> Micros {
        self.now
    }

    /// The first multiple of the slot after now, or [`NEVER`] without a slot.
    #[inline]
    pub fn next_boundary(&self) -> Micros {
        self.next_boundary
    }

    columns! { cluster => cluster.rules.server_count;
        /// By server: the speed of all its VMs together.
        mips: f64,
        /// By server.
        idle_watts: f64,
        /// By server.
        busy_watts: f64,
        /// By server: 1 if it takes tasks, 0 if it is down or its failure has been announced.
        available: u8,
        /// By server: how many of its VMs have a task.
        engaged: u32,
        /// By server: the latest [`Cluster::busy_until`] of its VMs.
        on_until: Micros,
    }

    columns! { cluster => vm_count(cluster.rules);
        /// By [VM](Cluster::vm): when its last task ends. Not after now if it has none.
        busy_until: Micros,
        /// By [VM](Cluster::vm): its tasks, with the running one.
        queue_length: u32,
    }

    columns! { cluster => cluster.available_count;
        /// In no particular order. Never empty when a decision is asked for.
        available_servers: u32,
    }

    columns! { cluster => cluster.change_count;
        #[doc(hidden)]
        changed_server: u32,
        #[doc(hidden)]
        changed_type: u32,
    }

    /// What may differ from what the last decision (or else the episode's start) saw, with repeats.
    #[inline]
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change> + use<'a> {
        let changes = self.changed_server().iter().zip(self.changed_type());
        changes.map(|(&server, &task_type)| Change { server, task_type: (task_type != ALL_TYPES).then_some(task_type) })
    }

    /// The number of the first of [`Cluster::changes`]; the others count on from it. With it, a policy that reads
    /// them in its reviews too can skip those that it has seen.
    #[inline]
    pub fn first_change(&self) -> u64 {
        self.first_change
    }

    /// Where a server's VM for a type is in the columns over VMs.
    #[inline]
    pub fn vm(&self, server: u32, task_type: u32) -> usize {
        assert!(task_type < self.rules.task_types, "there is no task type {task_type}");
        server as usize * self.rules.task_types as usize + task_type as usize
    }

    #[inline]
    pub fn is_available(&self, server: u32) -> bool {
        self.available()[server as usize] != 0
    }

    /// When a task that is placed on this VM now would start.
    #[inline]
    pub fn start(&self, server: u32, task_type: u32) -> Micros {
        self.busy_until()[self.vm(server, task_type)].max(self.now)
    }

    /// The million instructions that a VM has left to run.
    #[inline]
    pub fn backlog(&self, server: u32, task_type: u32) -> f64 {
        (self.start(server, task_type) - self.now) as f64 * self.mips()[server as usize]
            / (f64::from(self.rules.task_types) * SECOND as f64)
    }

    /// When a task would finish on a server, deadline or not.
    #[inline]
    pub fn finish(&self, task: &Task, server: u32) -> Micros {
        self.start(server, task.task_type) + self.rules.service_time(task.size, self.mips()[server as usize])
    }

    /// What placing a task on a server would bring. Energy counts up to `until`, which may be [`NEVER`].
    #[inline(always)]
    pub fn estimate(&self, task: &Task, server: u32, until: Micros) -> Estimate {
        let (start, finish) = (self.start(server, task.task_type), self.finish(task, server));
        let server = server as usize;
        let since = |from: Micros| (finish.min(until).max(from) - from) as f64;
        let idle = self.idle_watts()[server];
        let per_vm = (self.busy_watts()[server] - idle) / f64::from(self.rules.task_types);
        Estimate {
            finish,
            benefit: self.rules.benefit_of(task.size, finish - task.decision_time),
            joules: (per_vm * since(start) + idle * since(self.on_until()[server].max(self.now))) / SECOND as f64,
        }
    }
}

#[inline]
fn vm_count(rules: &Rules) -> u64 {
    u64::from(rules.server_count) * u64::from(rules.task_types)
}

unsafe extern "C" fn estimate(
    cluster: *const Cluster,
    batch: *const Batch,
    task: u32,
    server: u32,
    until: Micros,
    benefit: *mut f64,
    joules: *mut f64,
) -> Micros {
    // SAFETY: the header has the policy pass back the views of the current call, and results that are null or valid.
    let (cluster, batch, results) = unsafe { (&*cluster, &*batch, [benefit, joules]) };
    let estimate = if task < batch.count() && server < cluster.rules.server_count {
        cluster.estimate(&batch.task(task), server, until)
    } else {
        Estimate { finish: NEVER, benefit: f64::NAN, joules: f64::NAN }
    };
    for (result, value) in results.into_iter().zip([estimate.benefit, estimate.joules]) {
        if !result.is_null() {
            // SAFETY: as above.
            unsafe { *result = value };
        }
    }
    estimate.finish
}
