//! The kernel hands events back exactly as a plain sorted list would.

use cirrosim_kernel::{Event, Kernel, Streams, Time, TimerId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Numbered {
    at: Time,
    class: u8,
    number: u64,
    timer: Option<u64>,
}

impl Event for Numbered {
    fn class(&self) -> u8 {
        self.class
    }
}

#[test]
fn any_mix_of_events_timers_and_sources_keeps_the_sorted_order() {
    for seed in 0..60 {
        let mut random = Streams::new(seed).stream();
        let mut kernel = Kernel::default();
        let mut plain: Vec<Numbered> = Vec::new();
        for number in 0..3000 {
            let spread = 1 << random.below(1 + seed % 45);
            let at = kernel.now() + Time(random.below(spread) as i64);
            let mut event = Numbered { at, class: random.below(3) as u8, number, timer: None };
            let timer = random.below(20);
            match random.below(10) {
                0..=3 => {
                    kernel.schedule(at, event);
                    plain.push(event);
                }
                4 | 5 => {
                    event.timer = Some(timer);
                    kernel.set_timer(TimerId(timer), at, event);
                    plain.retain(|pending| pending.timer != event.timer);
                    plain.push(event);
                }
                6 => {
                    let place = plain.iter().position(|pending| pending.timer == Some(timer));
                    assert_eq!(kernel.cancel(TimerId(timer)), place.map(|place| plain.remove(place)));
                }
                7 => {
                    let due = plain.first().is_some_and(|first| (first.at, first.class) < (at, event.class));
                    let expected = due.then(|| plain.remove(0));
                    assert_eq!(kernel.step_before(at, event.class), expected);
                    assert_eq!(kernel.now(), expected.map_or(at, |event| event.at));
                }
                _ => assert_eq!(kernel.step(), (!plain.is_empty()).then(|| plain.remove(0))),
            }
            plain.sort();
            assert_eq!(kernel.peek(), plain.first().map(|event| event.at));
        }
        assert_eq!(std::iter::from_fn(|| kernel.step()).collect::<Vec<_>>(), plain);
    }
}

#[test]
fn a_cancelled_timer_neither_fires_nor_moves_the_clock() {
    let mut kernel = Kernel::default();
    kernel.set_timer(TimerId(0), Time::HOUR, Numbered { at: Time::HOUR, class: 0, number: 0, timer: None });
    kernel.cancel(TimerId(0));
    assert_eq!((kernel.step(), kernel.now()), (None, Time::ZERO));
}
