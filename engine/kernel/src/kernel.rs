//! The clock and the pending events.

use priority_queue::PriorityQueue;
use rustc_hash::FxBuildHasher;

use crate::Time;
use crate::queue::{Entry, Key, Queue};

/// Something that happens at an instant.
pub trait Event {
    /// Of simultaneous events, the lower class comes first.
    fn class(&self) -> u8 {
        0
    }
}

/// Names a timer. The model chooses the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerId(pub u64);

/// A clock and its pending events, ordered by (time, class, sequence).
///
/// Timers can be moved and cancelled. Plain events cannot, and cost less. Both share the one order.
pub struct Kernel<E> {
    now: Time,
    sequence: u64,
    events: Queue<E>,
    timers: PriorityQueue<TimerId, Entry<E>, FxBuildHasher>,
}

impl<E: Event> Default for Kernel<E> {
    fn default() -> Self {
        Kernel { now: Time::ZERO, sequence: 0, events: Queue::new(), timers: PriorityQueue::with_default_hasher() }
    }
}

impl<E: Event> Kernel<E> {
    #[inline]
    pub fn now(&self) -> Time {
        self.now
    }

    /// Schedules an event for good. Panics if `at` is in the past, which is a fault in the model.
    #[inline]
    pub fn schedule(&mut self, at: Time, event: E) {
        let entry = self.entry(at, event);
        self.events.push(entry);
    }

    /// Sets a timer, or moves it if it is pending; either way it counts as scheduled now. Panics if `at` is in the past.
    pub fn set_timer(&mut self, timer: TimerId, at: Time, event: E) {
        let entry = self.entry(at, event);
        self.timers.push(timer, entry);
    }

    /// Takes back a timer's event, if it is pending. It will neither fire nor move the clock.
    pub fn cancel(&mut self, timer: TimerId) -> Option<E> {
        self.timers.remove(&timer).map(|(_, entry)| entry.event)
    }

    /// When the next event happens.
    #[inline]
    pub fn peek(&self) -> Option<Time> {
        let timer = self.timers.peek().map(|(_, entry)| entry.key.time);
        self.events.peek().into_iter().chain(timer).min()
    }

    /// An event that comes soon, if one is at hand. A model can have what it will touch fetched from memory meanwhile.
    #[inline]
    pub fn soon(&self) -> Option<&E> {
        self.events.soon()
    }

    /// Moves the clock to the next event and returns it.
    #[inline]
    pub fn step(&mut self) -> Option<E> {
        self.pop_before(Key::LAST)
    }

    /// Merges a source that is already sorted, and so needs no queue, into the order.
    ///
    /// The source's next event has this time and class, and goes ahead of its equals. Returns an event that precedes
    /// it, or else moves the clock to `at` and returns `None`: it is the source's turn. Panics if `at` is in the past.
    #[inline]
    pub fn step_before(&mut self, at: Time, class: u8) -> Option<E> {
        assert!(at >= self.now, "a source went back in time");
        let event = self.pop_before(Key::new(at, class, 0));
        if event.is_none() {
            self.now = at;
        }
        event
    }

    #[inline]
    fn pop_before(&mut self, limit: Key) -> Option<E> {
        let entry = match self.timers.peek() {
            Some((_, timer)) if timer.key < limit => self.pop_until_timer(timer.key),
            _ => self.events.pop_before(limit),
        }?;
        self.now = entry.key.time;
        Some(entry.event)
    }

    #[inline(never)]
    fn pop_until_timer(&mut self, timer: Key) -> Option<Entry<E>> {
        self.events.pop_before(timer).or_else(|| self.timers.pop().map(|(_, entry)| entry))
    }

    #[inline]
    fn entry(&mut self, at: Time, event: E) -> Entry<E> {
        assert!(at >= self.now, "an event was scheduled in the past");
        self.sequence += 1;
        Entry { key: Key::new(at, event.class(), self.sequence), event }
    }
}
