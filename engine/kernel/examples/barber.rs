use std::collections::VecDeque;

use cirrosim_kernel::{Distribution, Event, Kernel, Streams, Time, TimerId};

enum Shop {
    HaircutEnds,
    GivesUp(TimerId),
    Arrives(TimerId),
}

impl Event for Shop {
    // A chair that frees at the very moment when patience runs out still gets its customer.
    fn class(&self) -> u8 {
        match self {
            Shop::HaircutEnds => 0,
            Shop::GivesUp(_) | Shop::Arrives(_) => 1,
        }
    }
}

fn main() {
    let gap = Distribution::Exp { mean: Time::MINUTE * 25, shift: Time::ZERO };
    let mut arrivals = Streams::new(1).named("arrivals").stream();
    let (mut bench, mut cutting) = (VecDeque::new(), false);
    let (mut served, mut left) = (0, 0);

    let mut kernel = Kernel::default();
    kernel.schedule(Time::ZERO, Shop::Arrives(TimerId(1)));
    while let Some(event) = kernel.step() {
        let now = kernel.now();
        match event {
            Shop::Arrives(customer) => {
                bench.push_back(customer);
                kernel.set_timer(customer, now + Time::MINUTE * 30, Shop::GivesUp(customer));
                if customer.0 < 1000 {
                    kernel.schedule(now + gap.sample(&mut arrivals), Shop::Arrives(TimerId(customer.0 + 1)));
                }
            }
            Shop::GivesUp(customer) => {
                bench.retain(|&waiting| waiting != customer);
                left += 1;
            }
            Shop::HaircutEnds => {
                cutting = false;
                served += 1;
            }
        }
        if !cutting && let Some(customer) = bench.pop_front() {
            kernel.cancel(customer);
            kernel.schedule(now + Time::MINUTE * 20, Shop::HaircutEnds);
            cutting = true;
        }
    }
    assert_eq!(served + left, 1000);
    println!("{served} served and {left} gave up in {:.0} hours", kernel.now().hours());
}
