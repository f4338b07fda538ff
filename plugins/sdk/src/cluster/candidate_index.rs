//! The available VMs of each type, by speed, engagement and backlog.

use std::ops::Range;

use super::speeds::{IDLE, Speeds, busy_or_idle};
use super::vm_heap::{Entry, VmHeap};
use super::{Cluster, ServerSet, Task};
use crate::Micros;

/// The engagement of a VM whose server is unavailable, and which is in no group.
const ABSENT: u32 = u32::MAX;

/// Finds the candidates of Zhang et al. (2016, Algorithm 2) without looking at all servers.
///
/// Build it in `begin`, and call [`CandidateIndex::update`] at the start of every `decide`. It keeps the available
/// servers in groups of equal speed and engagement, where engagement counts a server's busy VMs of other types than
/// the one asked about. A query takes time in proportion to the number of groups, not of servers.
#[derive(Clone, Debug, Default)]
pub struct CandidateIndex {
    speeds: Speeds,
    /// For each type, at `engagement * classes + class`. Higher engagements are added when they first occur.
    groups: Vec<Vec<Group>>,
    /// By VM.
    filed: Vec<Filed>,
    found: Vec<u32>,
    frontier: Vec<Lead>,
}

#[derive(Clone, Debug, Default)]
struct Group {
    /// By rank in their class.
    idle: ServerSet,
    busy: VmHeap,
}

/// Where a VM is in the index.
#[derive(Clone, Copy, Debug)]
struct Filed {
    busy_until: Micros,
    engagement: u32,
    /// In its group's heap, if it is busy.
    position: u32,
}

/// A busy VM that could be the next best.
#[derive(Clone, Copy, Debug)]
struct Lead {
    /// From the high bits down: backlog, class, engagement reversed, server.
    order: u128,
    position: usize,
}

impl CandidateIndex {
    /// An index of the cluster as it is.
    pub fn new(cluster: &Cluster) -> CandidateIndex {
        let mut index = CandidateIndex {
            speeds: Speeds::new(cluster),
            groups: vec![Vec::new(); cluster.rules().task_types as usize],
            filed: vec![Filed { busy_until: IDLE, engagement: ABSENT, position: 0 }; cluster.busy_until().len()],
            ..CandidateIndex::default()
        };
        (0..cluster.rules().server_count).for_each(|server| index.refile(cluster, server));
        index
    }

    /// Takes in [`Cluster::changes`].
    pub fn update(&mut self, cluster: &Cluster) {
        cluster.changed_server().iter().for_each(|&server| self.refile(cluster, server));
    }

    /// The best `count` available servers under each of three orders, one list after the other, so with repeats:
    /// (fastest, most engaged, least backlog), (least backlog, fastest, most engaged) and (most engaged, least
    /// backlog, fastest). Every tie goes to the lowest number.
    pub fn candidates(&mut self, cluster: &Cluster, task_type: u32, count: usize) -> &[u32] {
        let (classes, types) = (self.speeds.classes.len(), self.groups.len());
        let groups = &mut self.groups[task_type as usize];
        let engagements = groups.len() / classes;
        self.found.clear();
        let (speeds, found, frontier) = (&self.speeds, &mut self.found, &mut self.frontier);
        let moved = note_position(&mut self.filed, types, task_type as usize);
        let mut search = Search { speeds, groups, moved, found, frontier, now: cluster.now(), wanted: count };
        search.fastest_first(classes, engagements);
        search.wanted = count;
        search.least_backlog_first(classes, engagements);
        search.wanted = count;
        search.most_engaged_first(classes, engagements);
        &self.found
    }

    /// For each speed and engagement that occurs, the available server with the least backlog of this type, the
    /// lowest number among equals.
    pub fn leaders(&mut self, task_type: u32) -> impl Iterator<Item = u32> {
        let mut moved = note_position(&mut self.filed, self.groups.len(), task_type as usize);
        let groups = self.groups[task_type as usize].iter_mut().zip(self.speeds.classes.iter().cycle());
        groups.filter_map(move |(group, class)| match group.idle.iter().next() {
            Some(rank) => Some(class.servers[rank as usize]),
            None => {
                group.busy.settle(&mut moved);
                group.busy.get(0).map(Entry::server)
            }
        })
    }

    /// The available server that would finish a task first, deadline or not. A tie goes to the lowest number.
    pub fn earliest_finish(&mut self, cluster: &Cluster, task: &Task) -> Option<u32> {
        self.leaders(task.task_type).min_by_key(|&server| (cluster.finish(task, server), server))
    }

    /// Moves each of a server's VMs to where it now belongs.
    fn refile(&mut self, cluster: &Cluster, server: u32) {
        let (types, classes) = (self.groups.len(), self.speeds.classes.len());
        let (place, first_vm) = (self.speeds.places[server as usize], server as usize * types);
        let (available, engaged) = (cluster.is_available(server), cluster.engaged()[server as usize]);
        let group_of = |engagement: u32| engagement as usize * classes + place.class as usize;
        let vms = self.groups.iter_mut().zip(&cluster.busy_until()[first_vm..]);
        for (task_type, (groups, &busy_until)) in vms.enumerate() {
            let busy_until = busy_or_idle(busy_until, cluster.now());
            let engagement = if available { engaged - u32::from(busy_until != IDLE) } else { ABSENT };
            let old = self.filed[first_vm + task_type];
            if (old.busy_until, old.engagement) == (busy_until, engagement) {
                continue;
            }
            self.filed[first_vm + task_type] = Filed { busy_until, engagement, ..old };
            let mut moved = note_position(&mut self.filed, types, task_type);
            match (old.engagement, old.busy_until) {
                (ABSENT, _) => {}
                (engagement, IDLE) => groups[group_of(engagement)].idle.remove(place.rank),
                (engagement, _) => groups[group_of(engagement)].busy.remove(old.position as usize, &mut moved),
            }
            if available && group_of(engagement) >= groups.len() {
                groups.resize_with((engagement as usize + 1) * classes, Group::default);
            }
            match (engagement, busy_until) {
                (ABSENT, _) => {}
                (_, IDLE) => groups[group_of(engagement)].idle.insert(place.rank),
                _ => groups[group_of(engagement)].busy.push(Entry::new(busy_until, server), moved),
            }
        }
    }
}

#[inline]
fn note_position(filed: &mut [Filed], types: usize, task_type: usize) -> impl FnMut(u32, usize) {
    move |server, position| filed[server as usize * types + task_type].position = position as u32
}

/// One list of candidates in the making. A group is named by its class and its engagement.
struct Search<'a, M> {
    speeds: &'a Speeds,
    groups: &'a mut [Group],
    moved: M,
    found: &'a mut Vec<u32>,
    frontier: &'a mut Vec<Lead>,
    now: Micros,
    wanted: usize,
}

impl<M: FnMut(u32, usize)> Search<'_, M> {
    fn fastest_first(&mut self, classes: usize, engagements: usize) {
        for class in 0..classes {
            for engaged in (0..engagements).rev() {
                if self.take_idle(class, engaged) || self.take_busy(class..class + 1, engaged..engaged + 1) {
                    return;
                }
            }
        }
    }

    fn least_backlog_first(&mut self, classes: usize, engagements: usize) {
        for class in 0..classes {
            if (0..engagements).rev().any(|engaged| self.take_idle(class, engaged)) {
                return;
            }
        }
        self.take_busy(0..classes, 0..engagements);
    }

    fn most_engaged_first(&mut self, classes: usize, engagements: usize) {
        for engaged in (0..engagements).rev() {
            if (0..classes).any(|class| self.take_idle(class, engaged))
                || self.take_busy(0..classes, engaged..engaged + 1)
            {
                return;
            }
        }
    }

    /// Lists a group's idle VMs, and says whether the list is full.
    #[inline(always)]
    fn take_idle(&mut self, class: usize, engaged: usize) -> bool {
        let idle = &self.groups[engaged * self.speeds.classes.len() + class].idle;
        if idle.is_empty() {
            return false;
        }
        for rank in idle.iter().take(self.wanted) {
            self.found.push(self.speeds.classes[class].servers[rank as usize]);
            self.wanted -= 1;
        }
        self.wanted == 0
    }

    /// Lists these groups' busy VMs by (least backlog, fastest, most engaged), and says whether the list is full.
    #[inline(always)]
    fn take_busy(&mut self, classes: Range<usize>, engagements: Range<usize>) -> bool {
        self.frontier.clear();
        for class in classes {
            for engaged in engagements.clone() {
                let busy = &mut self.groups[engaged * self.speeds.classes.len() + class].busy;
                if !busy.is_empty() {
                    busy.settle(&mut self.moved);
                    self.consider(class, engaged, 0..1);
                }
            }
        }
        while let Some(Lead { order, position }) = self.frontier.pop() {
            self.found.push(order as u32);
            self.wanted -= 1;
            if self.wanted == 0 {
                return true;
            }
            let (class, engaged) = (usize::from((order >> 48) as u16), usize::from(!((order >> 32) as u16)));
            self.consider(class, engaged, 2 * position + 1..2 * position + 3);
        }
        false
    }

    /// Adds these positions of a group's heap to the frontier, which has its best lead last.
    #[inline(always)]
    fn consider(&mut self, class: usize, engaged: usize, positions: Range<usize>) {
        let busy = &self.groups[engaged * self.speeds.classes.len() + class].busy;
        for position in positions {
            let Some(entry) = busy.get(position) else { return };
            // Positive floats are ordered as their bits are. The engine's limits keep classes and types in 16 bits.
            let backlog = self.speeds.classes[class].backlog(entry.busy_until(), self.now).to_bits();
            let rest = ((class as u64) << 48) | (u64::from(!(engaged as u16)) << 32) | u64::from(entry.server());
            let lead = Lead { order: (u128::from(backlog) << 64) | u128::from(rest), position };
            let mut place = self.frontier.len();
            self.frontier.push(lead);
            let frontier = &mut self.frontier[..];
            while place > 0 && frontier[place - 1].order < lead.order {
                frontier[place] = frontier[place - 1];
                place -= 1;
            }
            frontier[place] = lead;
        }
    }
}
