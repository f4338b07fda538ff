//! The cheap lane: events that are never moved or cancelled.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::Time;

/// An event's place in the total order: time, then class, then sequence number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub(crate) time: Time,
    rank: u64,
}

impl Key {
    pub(crate) const LAST: Key = Key { time: Time::NEVER, rank: u64::MAX };

    #[inline]
    pub(crate) fn new(time: Time, class: u8, sequence: u64) -> Key {
        Key { time, rank: (u64::from(class) << 56) | sequence }
    }
}

/// An event with its key. The earliest is the greatest, because heaps pop their maximum.
pub(crate) struct Entry<E> {
    pub(crate) key: Key,
    pub(crate) event: E,
}

impl<E> Ord for Entry<E> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

impl<E> PartialOrd for Entry<E> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<E> Eq for Entry<E> {}

pub(crate) struct Queue<E>(BinaryHeap<Entry<E>>);

impl<E> Queue<E> {
    pub(crate) fn new() -> Self {
        Queue(BinaryHeap::new())
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: Entry<E>) {
        self.0.push(entry);
    }

    /// The earliest key, or [`Key::LAST`] when empty.
    #[inline]
    pub(crate) fn first(&self) -> Key {
        self.0.peek().map_or(Key::LAST, |entry| entry.key)
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Entry<E>> {
        self.0.pop()
    }
}
