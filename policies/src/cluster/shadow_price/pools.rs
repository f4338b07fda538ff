//! The available VMs, in one pool for each task type and class of server.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use cirrosim_sdk::Micros;
use cirrosim_sdk::cluster::{Cluster, ServerSet, Task};

/// A decision looks at every class, so a fleet with more kinds of server than this has similar kinds merged.
const MOST_CLASSES: usize = 16;
/// How many servers the search for the best fit looks at in each direction.
const MOST_TRIES: usize = 64;

#[derive(Default)]
pub(super) struct Pools {
    /// The servers of each class. Classes and their servers are fastest first, then most frugal first.
    classes: Vec<Vec<u32>>,
    /// At `task_type * classes + class`.
    pools: Vec<Pool>,
    /// By class: the available servers that are on and have an idle VM, by when they go off.
    open: Vec<BTreeSet<(Micros, u32)>>,
    /// By server.
    filed: Vec<Filed>,
    /// By VM: its latest entry among the busy, or 0.
    listed_until: Vec<Micros>,
    /// How often a server has become unavailable.
    pub(super) outages: u64,
}

/// The sets hold ranks within the class.
#[derive(Clone, Default)]
struct Pool {
    idle: ServerSet,
    /// The idle VMs of servers that are on.
    warm: ServerSet,
    /// Stale entries are dropped when they come to the top.
    busy: BinaryHeap<Reverse<(Micros, u32)>>,
}

#[derive(Clone, Copy, Default)]
struct Filed {
    class: u32,
    rank: u32,
    available: bool,
    on: bool,
    /// Its key among the open servers, or 0.
    open_until: Micros,
}

impl Pools {
    pub(super) fn new(cluster: &Cluster) -> Pools {
        let classes = classify(cluster);
        let mut filed = vec![Filed::default(); cluster.mips().len()];
        for (class, servers) in (0..).zip(&classes) {
            for (rank, &server) in (0..).zip(servers) {
                filed[server as usize] = Filed { class, rank, ..Filed::default() };
            }
        }
        let pools = vec![Pool::default(); classes.len() * cluster.rules().task_types as usize];
        let mut pools = Pools {
            open: vec![BTreeSet::new(); classes.len()],
            classes,
            pools,
            filed,
            listed_until: vec![0; cluster.busy_until().len()],
            outages: 0,
        };
        (0..cluster.rules().server_count).for_each(|server| pools.refile(cluster, server, None));
        pools
    }

    pub(super) fn classes(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn size(&self, class: usize) -> usize {
        self.classes[class].len()
    }

    /// A server that stands for its class.
    pub(super) fn typical(&self, class: usize) -> u32 {
        self.classes[class][self.classes[class].len() / 2]
    }

    pub(super) fn update(&mut self, cluster: &Cluster) {
        cluster.changes().for_each(|change| self.refile(cluster, change.server, change.task_type));
    }

    /// The idle VMs worth trying: one whose server goes off just after the task would end, or else just before, and
    /// the first on a server that is on. Without those, the first of all.
    pub(super) fn idle(&self, cluster: &Cluster, task: &Task, class: usize) -> impl Iterator<Item = u32> {
        let pool = &self.pools[task.task_type as usize * self.classes.len() + class];
        let first = |set: &ServerSet| set.first_from(0).map(|rank| self.classes[class][rank as usize]);
        let Some(warm) = first(&pool.warm) else { return [first(&pool.idle), None].into_iter().flatten() };
        let finish = cluster.finish(task, warm);
        let is_idle = |&&(_, server): &&(Micros, u32)| cluster.start(server, task.task_type) == cluster.now();
        let open = &self.open[class];
        let fit = open
            .range((finish, 0)..)
            .take(MOST_TRIES)
            .find(is_idle)
            .or_else(|| open.range(..(finish, 0)).rev().take(MOST_TRIES).find(is_idle));
        [fit.map(|fit| fit.1), Some(warm)].into_iter().flatten()
    }

    pub(super) fn idle_count(&self, task_type: u32, class: usize) -> u32 {
        self.pools[task_type as usize * self.classes.len() + class].idle.len()
    }

    /// The busy VM that falls idle first.
    pub(super) fn soonest(&mut self, cluster: &Cluster, task_type: u32, class: usize) -> Option<u32> {
        let busy = &mut self.pools[task_type as usize * self.classes.len() + class].busy;
        while let Some(&Reverse((until, server))) = busy.peek() {
            if until > cluster.now() && self.listed_until[cluster.vm(server, task_type)] == until {
                return Some(server);
            }
            busy.pop();
        }
        None
    }

    fn refile(&mut self, cluster: &Cluster, server: u32, task_type: Option<u32>) {
        let (available, on) = (cluster.is_available(server), cluster.engaged()[server as usize] > 0);
        let old = self.filed[server as usize];
        let is_open = available && on && cluster.engaged()[server as usize] < cluster.rules().task_types;
        let open_until = if is_open { cluster.on_until()[server as usize] } else { 0 };
        if open_until != old.open_until {
            let open = &mut self.open[old.class as usize];
            if old.open_until > 0 {
                open.remove(&(old.open_until, server));
            }
            if is_open {
                open.insert((open_until, server));
            }
        }
        self.filed[server as usize] = Filed { available, on, open_until, ..old };
        self.outages += u64::from(old.available && !available);
        let types = match task_type {
            Some(only) if (old.available, old.on) == (available, on) => only..only + 1,
            _ => 0..cluster.rules().task_types,
        };
        for task_type in types {
            let pool = &mut self.pools[task_type as usize * self.classes.len() + old.class as usize];
            let vm = cluster.vm(server, task_type);
            let until = cluster.busy_until()[vm];
            let is_idle = available && until <= cluster.now();
            for (set, is_member) in [(&mut pool.idle, is_idle), (&mut pool.warm, is_idle && on)] {
                if is_member { set.insert(old.rank) } else { set.remove(old.rank) }
            }
            let listed = if available && !is_idle { until } else { 0 };
            if std::mem::replace(&mut self.listed_until[vm], listed) != listed && listed > 0 {
                pool.busy.push(Reverse((until, server)));
            }
        }
    }
}

fn classify(cluster: &Cluster) -> Vec<Vec<u32>> {
    let kind = |server: u32| {
        [cluster.mips(), cluster.busy_watts(), cluster.idle_watts()].map(|column| column[server as usize])
    };
    let mut servers: Vec<u32> = (0..cluster.rules().server_count).collect();
    servers.sort_by(|&a, &b| {
        let (a, b) = (kind(a), kind(b));
        b[0].total_cmp(&a[0]).then(a[1].total_cmp(&b[1])).then(a[2].total_cmp(&b[2]))
    });
    let kinds: Vec<&[u32]> = servers.chunk_by(|&a, &b| kind(a) == kind(b)).collect();
    if kinds.len() <= MOST_CLASSES {
        return kinds.into_iter().map(<[u32]>::to_vec).collect();
    }
    // Each class spans the same ratio of speeds.
    let below_fastest = |server: u32| libm::log(kind(servers[0])[0] / kind(server)[0]);
    let width = below_fastest(servers[servers.len() - 1]) / MOST_CLASSES as f64;
    let class = |server: u32| ((below_fastest(server) / width) as usize).min(MOST_CLASSES - 1);
    servers.chunk_by(|&a, &b| class(a) == class(b)).map(<[u32]>::to_vec).collect()
}
