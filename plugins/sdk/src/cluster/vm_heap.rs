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
#[derive(Clone, Debug, Default)]
pub(super) struct VmHeap(Vec<Entry>);

impl VmHeap {
    /// The children of a position are at `2 * position + 1` and the one after.
    #[inline]
    pub(super) fn get(&self, position: usize) -> Option<Entry> {
        self.0.get(position).copied()
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry, moved: impl FnMut(u32, usize)) {
        self.0.push(entry);
        self.rise(self.0.len() - 1, entry, moved);
    }

    #[inline]
    pub(super) fn remove(&mut self, position: usize, moved: impl FnMut(u32, usize)) {
        if let Some(last) = self.0.pop()
            && position < self.0.len()
        {
            self.replace(position, last, moved);
        }
    }

    #[inline]
    fn replace(&mut self, mut position: usize, entry: Entry, mut moved: impl FnMut(u32, usize)) {
        // The new entry most likely belongs near the leaves, so the hole sinks all the way first.
        while 2 * position + 1 < self.0.len() {
            let (left, right) = (2 * position + 1, (2 * position + 2).min(self.0.len() - 1));
            let child = left + usize::from(self.0[right] < self.0[left]);
            self.0[position] = self.0[child];
            moved(self.0[position].server(), position);
            position = child;
        }
        self.rise(position, entry, moved);
    }

    #[inline]
    fn rise(&mut self, mut position: usize, entry: Entry, mut moved: impl FnMut(u32, usize)) {
        while position > 0 && entry < self.0[(position - 1) / 2] {
            self.0[position] = self.0[(position - 1) / 2];
            moved(self.0[position].server(), position);
            position = (position - 1) / 2;
        }
        self.0[position] = entry;
        moved(entry.server(), position);
    }
}
