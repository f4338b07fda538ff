//! Valid spot scenarios whose results would mislead.

use cirrosim_kernel::Time;
use cirrosim_models::spot::{JobStream, Rules, Varied, World};

use crate::window::Cut;

/// With releases this far apart on the clock, a daily rhythm in the market can decide a comparison.
const FEW_TIMES_A_DAY: Time = Time(8 * Time::HOUR.0);

/// `replayed` is how much of its traces the world replays.
pub(super) fn about(world: &World, replayed: Option<Time>, cut: Option<Cut>) -> impl Iterator<Item = String> {
    let is_ever_cheaper = world.prices.ever_at_most(world.rules.on_demand_price, replayed.unwrap_or(Time::LIMIT));
    let never_cheaper = (!is_ever_cheaper).then(|| {
        "spot always costs more than `on_demand_price`, so no bid can save anything; set it to this instance type's"
            .into()
    });
    [
        never_cheaper,
        guard_decides_all(&world.rules, &world.jobs),
        cut.and_then(|cut| same_times_of_day(&world.jobs, cut)),
    ]
    .into_iter()
    .flatten()
}

fn same_times_of_day(jobs: &[JobStream], cut: Cut) -> Option<String> {
    let [stream] = jobs else { return None };
    let period = match (stream.period, stream.deadline) {
        (Some(Varied::Fixed(period)), _) | (None, Varied::Fixed(period)) => period,
        _ => return None,
    };
    let between_blocks = cut.part(1, false).start - cut.part(0, false).start;
    let apart = [period, between_blocks].into_iter().fold(Time::DAY, common_divisor);
    (apart >= FEW_TIMES_A_DAY && stream.count != Some(1)).then(|| {
        format!("jobs start only at times of day {apart} apart, so a daily rhythm in the trace can decide the ranking unseen; give them a `period` such as \"1h\"")
    })
}

fn common_divisor(a: Time, b: Time) -> Time {
    if b == Time::ZERO { a } else { common_divisor(b, a % b) }
}

/// A warning if jobs are at risk from their release, which is most often a number of hours written without its unit.
fn guard_decides_all(rules: &Rules, jobs: &[JobStream]) -> Option<String> {
    let is_at_risk = |stream: &JobStream| match (stream.work, stream.deadline) {
        (Varied::Fixed(work), Varied::Fixed(deadline)) => deadline - rules.on_demand_time(work) < rules.slot,
        _ => false,
    };
    (rules.guard && jobs.iter().all(is_at_risk)).then(|| {
        "jobs have less than a slot to spare, so the guard runs them on demand whatever a policy says; use a shorter `slot` or a later deadline, and note that a bare number is seconds".into()
    })
}
