//! The shipped scenarios, at a size that a test can afford.

use crate::common::{ROOT, Sandbox, column, metric};

fn at_a_fiftieth(name: &str, counts: [u32; 4], arguments: &str) -> serde_json::Value {
    let servers = counts.iter().enumerate().map(|(group, count)| format!("--set model.servers.{group}.count={count} "));
    let servers: String = servers.collect();
    Sandbox::new().json(&format!("run '{ROOT}/scenarios/zhang/{name}.ron' --replications 1 {servers} {arguments}"))
}

#[test]
fn every_cluster_scenario_is_valid() {
    for name in ["cluster", "zhang/typical", "zhang/table-1", "zhang/google", "zhang/counter-example", "zhang/recall"] {
        Sandbox::new().run(&format!("check '{ROOT}/scenarios/{name}.ron'")).ends_with(0);
    }
}

#[test]
fn the_typical_experiment_ranks_the_policies_as_the_paper_does() {
    let results = at_a_fiftieth("typical", [100, 60, 30, 10], "--set model.tasks.rate=60");
    let ranked =
        ["random", "load-balancing", "candidate-heuristic", "h-adp"].map(|name| metric(&results, name, "reward"));
    assert!(ranked.is_sorted() && metric(&results, "h-adp", "failures") > 0.0, "{ranked:?}");
}

#[test]
fn higher_recall_loses_fewer_tasks_and_retries_lose_none() {
    let [lost, retried] = [false, true].map(|retry| {
        let arguments = format!("--set model.tasks.rate=60 --set model.on_failure.retry={retry}");
        let lost = column(&at_a_fiftieth("recall", [100, 60, 30, 10], &arguments), "h-adp", "/metrics/lost");
        lost.iter().map(|lost| lost.as_f64().unwrap()).collect::<Vec<_>>()
    });
    assert!(lost[5] > lost[7] && lost[7] > lost[9] && retried == [0.0; 10], "{lost:?} {retried:?}");
}

#[test]
fn the_google_sample_runs_out_of_the_box() {
    assert!(metric(&at_a_fiftieth("google", [10, 6, 3, 1], ""), "h-adp", "completed") > 4000.0);
}

#[test]
fn a_missing_horizon_no_servers_and_too_many_are_refused_before_any_run() {
    let sandbox = Sandbox::with(
        r#"(model: Cluster(servers: [(count: 1, mips: 1)], tasks: Poisson(rate: 1, size: Constant(1))), policies: ["random"])"#,
    );
    sandbox.run("run s.ron").ends_with(2).says(&["`horizon` is missing"]);
    sandbox.run("run s.ron --set model.horizon=1 --set model.servers=[]").ends_with(2).says(&["there are no servers"]);
    let huge = "run s.ron --set model.horizon=1 --set model.servers.0.count=1e12";
    sandbox.run(huge).ends_with(2).says(&["the limit is 10000000"]);
}
