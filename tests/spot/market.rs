//! Price and availability sources, windows, the training share and blocks.

use cirrosim_kernel::Time;
use cirrosim_models::spot::Fit;

use crate::common::{Sandbox, column, metric};
use crate::worlds::{minutes, replay};

/// One-hour jobs, back to back, that always run on spot.
fn scenario(market: &str) -> String {
    format!(
        r#"(model: Spot(slot: "1h", on_demand_price: 1000, {market}, guard: false, jobs: [(work: "1h", deadline: "1h")]), policies: ["fixed-bid"])"#
    )
}

/// The price in hour h is h, so a mean cost tells which hours were replayed.
fn with_rising_prices(market: &str) -> Sandbox {
    let sandbox = Sandbox::with(&scenario(market));
    sandbox.write(
        "p.csv",
        (0..=100).fold("hour,price\n".to_string(), |text, hour| text + &format!("{hour},{}\n", hour + 1)),
    );
    sandbox
}

const REPLAY: &str = r#"price: Replay(path: "p.csv", time_unit: "h")"#;

#[test]
fn a_fit_counts_the_prices_in_force_at_each_slot_and_closes_the_loop() {
    let fit = Fit::new(&replay(&[(0, 0.1), (70, 9.0), (80, 0.3), (240, 0.2)]), minutes(240), Time::HOUR);
    assert_eq!(fit.prices, [0.1, 0.2, 0.3]);
    assert_eq!(fit.counts, [(0, 0, 1), (0, 2, 1), (1, 0, 1), (2, 1, 1), (2, 2, 1)]);
}

#[test]
fn a_saved_fit_gives_the_numbers_of_its_trace() {
    let sandbox = with_rising_prices(r#"price: Fitted(path: "p.csv", time_unit: "h")"#);
    sandbox.run("trace p.csv --time-unit h --fit chain.ron").ends_with(0);
    let run = |more: &str| format!("run s.ron --set model.jobs.0.count=50 {more}");
    let saved = r#"--set 'model.price=Fitted(path: "chain.ron")'"#;
    assert_eq!(sandbox.json(&run(""))["runs"], sandbox.json(&run(saved))["runs"]);
    sandbox.run(&run(&format!("{saved} --set model.slot=30min"))).ends_with(2).says(&["fitted to slots of 1h"]);
}

#[test]
fn generated_markets_have_their_long_run_means() {
    let chain = "price: Markov(prices: [1, 5], transitions: [[0.9, 0.1], [0.3, 0.7]])";
    let results = Sandbox::with(&scenario(chain)).json("run s.ron --set model.jobs.0.count=100000");
    assert!((metric(&results, "fixed-bid", "cost_per_job") - 2.0).abs() < 0.04);
    // A job that starts at a random instant meets an outage a quarter of the time.
    let outages = r#"price: Constant(0), availability: Alternating(up: Exp(mean: "3h"), down: Exp(mean: "1h"))"#;
    let results =
        Sandbox::with(&scenario(outages)).json("run s.ron --set model.jobs.0.count=100000 --set model.jobs.0.work=1ms");
    assert!((metric(&results, "fixed-bid", "missed") / 100_000.0 - 0.25).abs() < 0.01);
}

#[test]
fn windows_training_and_blocks_share_out_a_trace_without_overlap() {
    let sandbox = with_rising_prices(REPLAY);
    let costs = |more: &str| column(&sandbox.json(&format!("run s.ron {more}")), "fixed-bid", "/metrics/cost_per_job");
    assert_eq!(costs(""), [50.5]);
    assert_eq!(costs("--set model.price.from=10h --set model.price.to=20h"), [15.5]);
    assert_eq!(costs("--set training.episodes=1"), [63.0]);
    assert_eq!(costs("--set training.episodes=1 --set model.price.blocks=true --replications 3"), [38.0, 63.0, 88.0]);
    assert_eq!(costs("--set 'training=(episodes: 2, trace_share: 0.5)' --set model.price.from=60h"), [90.5]);
}

#[test]
fn a_learner_trains_on_the_first_share_and_never_on_what_is_scored() {
    let sandbox = with_rising_prices(REPLAY);
    sandbox.build_c("tests/plugins/faulty.c", "faulty", &[]);
    let said = sandbox
        .run("run s.ron --policy ./faulty --set policies.faulty.params.fault=recites --set training.episodes=1")
        .ends_with(0);
    said.says(&["training saw 1 to 25", "scoring saw 26 to 100"]);
}

#[test]
fn jobs_that_reach_past_a_trace_are_an_error_that_says_how_many_fit() {
    let sandbox = with_rising_prices(REPLAY);
    sandbox.run("check s.ron --set model.jobs.0.count=100").ends_with(0);
    sandbox.run("check s.ron --set model.jobs.0.count=101").ends_with(2).says(&["100 fit"]);
    sandbox.run("check s.ron --set model.price.to=200h").ends_with(2).says(&["outside the trace"]);
}
