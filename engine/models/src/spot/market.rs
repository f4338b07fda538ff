//! The price and the instances on offer, as one lazily generated sequence of changes.

use std::sync::Arc;

use cirrosim_abi::spot::UNLIMITED;
use cirrosim_kernel::{Digest, Distribution, Stream, Streams, Time};

use super::rules::check_price;
use super::{Chain, World};
use crate::Invalid;

/// A trace's values, each of which holds until the next. The times start at 0 and increase.
#[derive(Debug)]
pub struct Record {
    pub times: Vec<Time>,
    pub values: Vec<f64>,
}

/// A record from `start` on, which becomes time 0.
#[derive(Clone, Debug)]
pub struct Replay {
    pub record: Arc<Record>,
    pub start: Time,
}

impl Replay {
    fn first_row(&self) -> usize {
        self.record.times.partition_point(|&at| at <= self.start) - 1
    }

    #[inline]
    fn row(&self, row: usize) -> Option<(Time, f64)> {
        Some(((*self.record.times.get(row)? - self.start).max(Time::ZERO), self.record.values[row]))
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = (Time, f64)> {
        (self.first_row()..).map_while(|row| self.row(row))
    }
}

#[derive(Clone, Debug)]
pub enum Prices {
    Constant(f64),
    Replay(Replay),
    Markov(Arc<Chain>),
}

impl Prices {
    pub fn constant(price: f64) -> Result<Prices, Invalid> {
        check_price("", price).map(|()| Prices::Constant(price))
    }

    /// Whether the price is ever at most this. `end` is that of a replay.
    pub fn ever_at_most(&self, limit: f64, end: Time) -> bool {
        match self {
            Prices::Constant(price) => *price <= limit,
            Prices::Replay(replay) => replay.steps().take_while(|&(at, _)| at <= end).any(|(_, price)| price <= limit),
            Prices::Markov(chain) => chain.prices.iter().any(|&price| price <= limit),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Availability {
    Always,
    /// It starts with an uptime.
    Alternating {
        up: Distribution<Time>,
        down: Distribution<Time>,
    },
    Replay(Replay),
}

/// The market from `at` until the next change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quote {
    pub(super) at: Time,
    pub(super) price: f64,
    pub(super) available: i64,
}

impl Quote {
    /// Whether a spot VM is granted, and kept.
    #[inline]
    pub(super) fn allows(&self, bid: f64, vms: u32) -> bool {
        self.price <= bid && self.available >= i64::from(vms)
    }
}

/// One quantity's next value, and what yields those after it.
struct Source {
    next: (Time, f64),
    kind: SourceKind,
}

enum SourceKind {
    Constant,
    Replay { replay: Replay, row: usize },
    Markov { chain: Arc<Chain>, state: usize, slot: Time, stream: Stream },
    Alternating { up: Distribution<Time>, down: Distribution<Time>, stream: Stream },
}

impl Source {
    fn constant(value: f64) -> Source {
        Source { next: (Time::ZERO, value), kind: SourceKind::Constant }
    }

    fn replay(replay: &Replay) -> Source {
        let row = replay.first_row();
        Source {
            next: (Time::ZERO, replay.record.values[row]),
            kind: SourceKind::Replay { replay: replay.clone(), row },
        }
    }

    fn prices(prices: &Prices, slot: Time, mut stream: Stream) -> Source {
        match prices {
            Prices::Constant(price) => Source::constant(*price),
            Prices::Replay(replay) => Source::replay(replay),
            Prices::Markov(chain) => {
                let state = chain.start(&mut stream);
                let kind = SourceKind::Markov { chain: chain.clone(), state, slot, stream };
                Source { next: (Time::ZERO, chain.prices[state]), kind }
            }
        }
    }

    fn availability(availability: &Availability, stream: Stream) -> Source {
        match *availability {
            Availability::Always => Source::constant(UNLIMITED as f64),
            Availability::Replay(ref replay) => Source::replay(replay),
            Availability::Alternating { up, down } => {
                Source { next: (Time::ZERO, UNLIMITED as f64), kind: SourceKind::Alternating { up, down, stream } }
            }
        }
    }

    /// Takes the next value, and finds the one after it that differs. Past `span` there is none.
    #[inline(always)]
    fn take(&mut self, span: Time) -> f64 {
        let taken = self.next.1;
        while self.next.1 == taken && self.next.0 <= span {
            let at = self.next.0;
            self.next = match &mut self.kind {
                SourceKind::Constant => (Time::NEVER, taken),
                SourceKind::Replay { replay, row } => {
                    *row += 1;
                    replay.row(*row).unwrap_or((Time::NEVER, taken))
                }
                SourceKind::Markov { chain, state, slot, stream } => {
                    *state = chain.step(*state, stream);
                    (at + *slot, chain.prices[*state])
                }
                SourceKind::Alternating { up, down, stream } => {
                    let (length, then) = if taken > 0.0 { (up, 0.0) } else { (down, UNLIMITED as f64) };
                    (at + length.sample(stream).max(Time(1)), then)
                }
            };
        }
        taken
    }
}

/// Changes are generated this many at a time, which is faster than one by one among a job's events.
const BATCH: usize = 64;

/// A window on the changes: from one slot ago, for a sealed auction, to as far ahead as anyone has looked.
pub(super) struct Market {
    price: Source,
    availability: Source,
    span: Time,
    slot: Time,
    /// There is always one after the current. The last of all is at [`Time::NEVER`].
    quotes: Vec<Quote>,
    current: usize,
    digest: Digest,
}

impl Market {
    pub(super) fn new(world: &World, streams: Streams, span: Time) -> Market {
        let mut market = Market {
            price: Source::prices(&world.prices, world.rules.slot, streams.named("price").stream()),
            availability: Source::availability(&world.availability, streams.named("availability").stream()),
            span,
            slot: world.rules.slot,
            quotes: Vec::new(),
            current: 0,
            digest: Digest::default(),
        };
        market.generate();
        market
    }

    #[inline]
    pub(super) fn current(&self) -> Quote {
        self.quotes[self.current]
    }

    #[inline]
    pub(super) fn next_change(&self) -> Time {
        self.quotes[self.current + 1].at
    }

    /// Makes the next change.
    #[inline]
    pub(super) fn advance(&mut self) {
        self.current += 1;
        if self.current + 1 == self.quotes.len() {
            self.generate();
        }
    }

    /// The market one slot before `now`, or at time 0.
    #[inline]
    pub(super) fn slot_ago(&self, now: Time) -> Quote {
        *self.quotes[..=self.current].iter().rfind(|quote| quote.at <= now - self.slot).unwrap_or(&self.quotes[0])
    }

    /// The quote in force at an instant that is not in the past, and the one after it.
    pub(super) fn ahead(&mut self, at: Time) -> (Quote, Quote) {
        while self.quotes.last().is_some_and(|last| last.at <= at) {
            self.generate();
        }
        let index = self.index_at(at);
        (self.quotes[index], self.quotes[index + 1])
    }

    /// The digest of every change in the span, whether or not a job was there to meet it.
    pub(super) fn finish(mut self) -> Digest {
        while self.next_change() != Time::NEVER {
            self.advance();
        }
        self.digest
    }

    #[inline(never)]
    fn generate(&mut self) {
        self.forget_the_past();
        let mut quote = self.quotes.last().copied().unwrap_or(Quote { at: Time::ZERO, price: 0.0, available: 0 });
        for _ in 0..BATCH {
            quote.at = self.price.next.0.min(self.availability.next.0);
            if quote.at > self.span {
                return self.quotes.push(Quote { at: Time::NEVER, ..quote });
            }
            if self.price.next.0 == quote.at {
                quote.price = self.price.take(self.span);
            }
            if self.availability.next.0 == quote.at {
                quote.available = self.availability.take(self.span) as i64;
            }
            self.digest.add_time(quote.at);
            self.digest.add_float(quote.price);
            self.digest.add(quote.available as u64);
            self.quotes.push(quote);
        }
    }

    /// Waits until the past is half of the window, so that moving the rest costs little for each quote.
    fn forget_the_past(&mut self) {
        let stale = self.quotes.get(self.current).map_or(0, |current| self.index_at(current.at - self.slot));
        if 2 * stale >= self.quotes.len() {
            self.quotes.drain(..stale);
            self.current -= stale;
        }
    }

    /// Of the quote in force at an instant, or else of the first.
    fn index_at(&self, at: Time) -> usize {
        self.quotes.partition_point(|quote| quote.at <= at).saturating_sub(1)
    }
}
