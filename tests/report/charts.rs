//! What the charts show.

use crate::common::{SPOT, Sandbox};
use crate::{AWKWARD, CLUSTER, SCRIPT, charts, reported, spot, texts};

#[track_caller]
fn assert_shows(sandbox: &Sandbox, chart: &str, parts: &[&str]) {
    let all = charts(sandbox, "out");
    let texts = texts(all.get(chart).unwrap_or_else(|| panic!("no {chart} among {:#?}", all.keys())));
    parts.iter().for_each(|part| assert!(texts.iter().any(|text| text.contains(part)), "no {part:?} in {texts:#?}"));
}

#[test]
fn the_figures_of_abundo_et_al_are_there_with_their_units() {
    let sweep = r#"policies: ["on-demand", "q-learning"], sweep: {"model.jobs.0.deadline": ["6h", 32400, "720min"]},"#;
    let sandbox = reported(&spot(sweep), "");
    assert_shows(&sandbox, "sweep-cost-per-job-by-deadline.svg", &["deadline (h)", "9", "12", "Cost per job ($)"]);
    assert_shows(&sandbox, "sweep-cost-per-job.svg", &["deadline = 6h", "0.7875 ± 0.0000"]);
    assert_shows(&sandbox, "sweep-action-shares.svg", &["bid for spot", "Share of decisions (%)"]);
    assert_shows(&sandbox, "sweep-q-learning-mean-cost-per-job-so-far.svg", &["deadline = 6h", "Jobs finished"]);
    assert_shows(&sandbox, "cell-1-distribution-of-completion-time.svg", &["Completion time (h)"]);
    assert_shows(&sandbox, "cell-1-differences.svg", &["Cost per job minus that of on-demand ($)"]);
}

#[test]
fn the_figures_of_zhang_et_al_are_there_with_their_units() {
    let sandbox = reported(CLUSTER, "");
    assert_shows(&sandbox, "cell-0-h-adp-step-size.svg", &["constant", "harmonic", "search-then-converge"]);
    assert_shows(&sandbox, "cell-0-h-adp-theta-backlog-of-type-2.svg", &["Training slot"]);
    assert_shows(&sandbox, "cell-0-cumulative-reward.svg", &["random", "h-adp", "Time (s)"]);
    assert_shows(&sandbox, "cell-0-arriving-load.svg", &["type 2", "(MIPS)", "The same for every policy"]);
}

#[test]
fn a_bar_is_as_long_as_its_mean() {
    let sandbox = reported(SPOT, "");
    let svg = sandbox.read("out/charts/cell-0-cost-per-job.svg");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let bars = document.descendants().filter(|node| node.has_tag_name("rect") && node.has_attribute("x"));
    let lengths: Vec<f64> = bars.map(|bar| bar.attribute("width").unwrap().parse().unwrap()).collect();
    let means: Vec<f64> = texts(&svg).iter().filter_map(|text| text.split_once(" ± ")?.0.parse().ok()).collect();
    assert!((lengths[0] / lengths[1] - means[0] / means[1]).abs() < 0.002, "{lengths:?} for {means:?}");
}

#[test]
fn the_timeline_shows_the_job_on_which_the_winner_saved_most() {
    let sandbox = reported(SPOT, "");
    let results: serde_json::Value = serde_json::from_str(&sandbox.read("out/results.json")).unwrap();
    // Every job costs the same on demand, so the cheapest under the winner is the one.
    let jobs = results["runs"][3]["charts"]["timelines"].as_array().unwrap();
    let least = jobs.iter().map(|job| job["cost"].as_f64().unwrap()).fold(f64::INFINITY, f64::min);
    let parts = [
        &format!("${least:.4}"),
        "$0.7875",
        "checkpoint",
        "Price ($/h)",
        "fixed-bid saved most",
        "need not be typical",
    ];
    assert_shows(&sandbox, "cell-0-timeline.svg", &parts);
}

#[test]
fn words_cases_and_several_keys_each_get_a_fitting_chart() {
    let policies = r#"policies: ["on-demand", "fixed-bid"],"#;
    let words = reported(&spot(&format!(r#"{policies} sweep: {{"model.auction": [Sealed, Posted]}},"#)), "");
    assert_shows(&words, "sweep-cost-per-job.svg", &["auction = Sealed", "auction = Posted"]);
    let both = r#"cases: [{}, {"model.startup": "5min"}], sweep: {"model.on_demand_price": [0.4, 0.1, 1.6]},"#;
    let both = reported(&spot(&format!("{policies} {both}")), "");
    let axis = "on_demand_price ($/h), log scale";
    assert_shows(&both, "sweep-1-cost-per-job-by-on-demand-price.svg", &[axis, "With as written"]);
    assert_shows(&both, "sweep-2-cost-per-job-by-on-demand-price.svg", &[axis, "With startup = 5min"]);
}

#[test]
fn a_label_that_is_markup_stays_text_in_every_chart() {
    let sandbox = reported(&spot(AWKWARD), "");
    let known = ["svg", "title", "desc", "rect", "path", "text"];
    for (name, svg) in charts(&sandbox, "out") {
        let document = roxmltree::Document::parse(&svg).unwrap();
        let mut elements = document.descendants().filter(|node| node.is_element());
        assert!(elements.all(|node| known.contains(&node.tag_name().name())), "{name}");
        assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte)), "{name}");
        assert!(!svg.contains("NaN"), "{name}");
    }
    assert_shows(&sandbox, "sweep-cost-per-job-by-deadline.svg", &[SCRIPT, "=1+1", "-é, \"q\" & ]]> -->"]);
    let page = sandbox.read("out/report.html");
    assert!(!page.contains("<script") && !page.contains("<img") && page.contains("&lt;script&gt;alert(1)"));
}

#[test]
fn a_grid_gets_a_map_of_the_winners_and_one_of_the_values() {
    let grid = r#"policies: [(policy: "fixed-bid", label: "low", params: (bid: 0.05)), "fixed-bid"], sweep: {
        "model.jobs.0.deadline": ["5h", "6h", "12h", "48h"], "model.on_demand_price": [0.1, 0.2, 0.3, 0.4]},"#;
    let sandbox = reported(&spot(grid), "");
    assert_shows(&sandbox, "sweep-winners.svg", &["low", "fixed-bid", "a tie", "deadline (h)", "48"]);
    assert_shows(&sandbox, "sweep-cost-per-job-map.svg", &["Cost per job ($)", "1.6 to 1.8"]);
}
