//! Busy VMs by when they fall idle, in a heap from which any one can be taken.

use crate::Micros;

/// `busy_until` above the server's number, so that one comparison orders by both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u128);

impl Entry {
    #[inline]
    pub(super) fn new(busy_until: Micros, server: u32) -> Entry {
        Entry(((busy_until as u128) << 64) | u128::from(server))
    }

    #[inline]
    pub(super) fn busy_until(self) -> Micros {
        (self.0 >> 64) as Micros
    }

    #[inline]
    pub(super) fn server(self) -> u32 {
        self.0 as u32
    }
}

/// A binary heap with its least entry first. Each method calls `moved` with a server and its new position.
///
/// New entries wait behind the heap, in no order, until [`VmHeap::settle`]. Many leave again before anyone asks.
#[derive(Clone, Debug, Default)]
pub(super) struct VmHeap {
    entries: Vec<Entry>,
    settled: usize,
}

impl VmHeap {
    /// The settled entries. The children of a position are at `2 * position + 1` and the one after.
    #[inline]
    pub(super) fn get(&self, position: usize) -> Option<Entry> {
        self.entries[..self.settled].get(position).copied()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry, mut moved: impl FnMut(u32, usize)) {
        moved(entry.server(), self.entries.len());
        self.entries.push(entry);
    }

    #[inline]
    pub(super) fn settle(&mut self, mut moved: impl FnMut(u32, usize)) {
        for position in self.settled..self.entries.len() {
            let entry = self.entries[position];
            rise(&mut self.entries, position, entry, &mut moved);
        }
        self.settled = self.entries.len();
    }

    #[inline]
    pub(super) fn remove(&mut self, mut position: usize, mut moved: impl FnMut(u32, usize)) {
        if position < self.settled {
            self.settled -= 1;
            if position < self.settled {
                let last = self.entries[self.settled];
                replace(&mut self.entries[..self.settled], position, last, &mut moved);
            }
            position = self.settled;
        }
        self.entries.swap_remove(position);
        if let Some(entry) = self.entries.get(position) {
            moved(entry.server(), position);
        }
    }
}

#[inline]
fn replace(heap: &mut [Entry], mut position: usize, entry: Entry, mut moved: impl FnMut(u32, usize)) {
    // The new entry most likely belongs near the leaves, so the hole sinks all the way first.
    while 2 * position + 1 < heap.len() {
        let (left, right) = (2 * position + 1, (2 * position + 2).min(heap.len() - 1));
        let child = left + usize::from(heap[right] < heap[left]);
        heap[position] = heap[child];
        moved(heap[position].server(), position);
        position = child;
    }
    rise(heap, position, entry, moved);
}

#[inline]
fn rise(heap: &mut [Entry], mut position: usize, entry: Entry, mut moved: impl FnMut(u32, usize)) {
    while position > 0 && entry < heap[(position - 1) / 2] {
        heap[position] = heap[(position - 1) / 2];
        moved(heap[position].server(), position);
        position = (position - 1) / 2;
    }
    heap[position] = entry;
    moved(entry.server(), position);
}
