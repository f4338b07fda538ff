//! `runs.csv` and `summary.csv`.

use std::collections::HashMap;

use serde_json::Value;

use crate::common::Sandbox;
use crate::{AWKWARD, SCRIPT, reported, spot};

fn rows(sandbox: &Sandbox, name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(sandbox.path("out").join(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

const CASES: &str = r#"policies: ["on-demand", "fixed-bid", "hindsight"],
    cases: [{"model.jobs.0.deadline": "7h 30min"}, {"model.jobs.0.work": 7200, "model.auction": Posted}],"#;

#[test]
fn every_number_reads_back_exactly_as_the_results_have_it() {
    let sandbox = reported(&spot(CASES), "");
    let results: Value = serde_json::from_str(&sandbox.read("out/results.json")).unwrap();
    let (runs, summary) = (rows(&sandbox, "runs.csv"), rows(&sandbox, "summary.csv"));
    assert_eq!((runs.len(), summary.len()), (18, results["summary"].as_array().unwrap().len()));
    for (row, run) in runs.iter().zip(results["runs"].as_array().unwrap()) {
        assert_eq!([&row["policy"], &row["status"]], [&run["policy"], &run["status"]]);
        for (name, value) in run["metrics"].as_object().unwrap() {
            assert_eq!(row[name].parse().ok(), value.as_f64(), "{name}");
        }
    }
    for (row, expected) in summary.iter().zip(results["summary"].as_array().unwrap()) {
        assert_eq!([&row["policy"], &row["metric"]], [&expected["policy"], &expected["metric"]]);
        for name in ["n", "mean", "low", "high"] {
            assert_eq!(row[name].parse().ok(), expected[name].as_f64());
            assert_eq!(row[&format!("difference_{name}")].parse().ok(), expected["difference"][name].as_f64());
        }
    }
    let headline = summary.iter().filter(|row| row["cell"] == "0" && row["metric"] == "cost_per_job");
    let places: Vec<_> = headline.map(|row| [&row["standing"], &row["rank"]]).collect();
    assert_eq!(places, [["ranked", "2"], ["ranked", "1"], ["bound", ""]]);
}

#[test]
fn a_setting_that_a_case_leaves_alone_is_filled_in_and_durations_come_in_seconds_too() {
    let runs = rows(&reported(&spot(CASES), ""), "runs.csv");
    let names =
        ["model.jobs.0.deadline", "model.jobs.0.deadline_seconds", "model.jobs.0.work_seconds", "model.auction"];
    assert_eq!(names.map(|name| &runs[0][name]), ["7h 30min", "27000", "14400", "Sealed"]);
    assert_eq!(names.map(|name| &runs[17][name]), ["8h", "28800", "7200", "Posted"]);
}

#[test]
fn a_label_that_starts_like_a_formula_stays_text() {
    let sandbox = reported(&spot(AWKWARD), "");
    sandbox.run("report out --baseline =1+1").ends_with(0);
    for name in ["runs.csv", "summary.csv"] {
        let rows = rows(&sandbox, name);
        let mut labels: Vec<_> = rows.iter().filter(|row| row["cell"] == "0").map(|row| &row["policy"]).collect();
        labels.dedup();
        assert_eq!(labels, [SCRIPT, "'=1+1", "'-é, \"q\" & ]]> -->"]);
        let is_formula = |field: &&String| field.starts_with(['=', '+', '-', '@']) && field.parse::<f64>().is_err();
        assert_eq!(rows.iter().flat_map(HashMap::values).find(is_formula), None);
    }
}

#[test]
fn a_constant_distribution_is_filled_in_as_its_amount() {
    let scenario = r#"(
        model: Cluster(horizon: 10, servers: [(count: 1, mips: 1000)], tasks: Poisson(rate: 2, size: 1000, deadline: "2s")),
        policies: ["random"],
        cases: [{"model.tasks.deadline": 5, "model.tasks.size": 500}, {}],
    )"#;
    let runs = rows(&reported(scenario, ""), "runs.csv");
    let names = ["model.tasks.deadline", "model.tasks.deadline_seconds", "model.tasks.size"];
    assert_eq!(names.map(|name| &runs[0][name]), ["5", "5", "500"]);
    assert_eq!(names.map(|name| &runs[1][name]), ["2s", "2", "1000"]);
}
