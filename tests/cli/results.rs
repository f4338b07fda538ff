//! What `run` prints, and what may not change it.

use cirrosim_kernel::Streams;
use serde_json::Value;

use crate::common::{SPOT, Sandbox, column};

fn numbers(values: Vec<Value>) -> Vec<f64> {
    values.iter().map(|value| value.as_f64().unwrap()).collect()
}

#[test]
fn results_are_the_same_bytes_for_any_number_of_workers() {
    let sandbox = Sandbox::with(SPOT);
    let run = |how: &str| sandbox.run(&format!("run s.ron --policy q-learning --json {how}")).ends_with(0).stdout;
    let expected = run("--jobs 1");
    for how in ["--jobs 2", "--jobs 7", "--in-process", "--events events.jsonl"] {
        assert_eq!(run(how), expected, "{how}");
    }
}

#[test]
fn adding_or_reordering_policies_cells_and_replications_changes_no_other_run() {
    let pool = [
        r#""on-demand""#,
        r#""fixed-bid""#,
        r#""mdp""#,
        r#""greedy""#,
        r#"(policy: "q-learning", params: (epsilon: 0.3))"#,
    ];
    let sandbox = Sandbox::with(&SPOT.replace("replications: 3", "training: (episodes: 1)"));
    let run = |policies: &[&str], deadlines: &str, replications: u64| {
        let sweep = format!(r#"sweep={{"model.jobs.0.deadline": [{deadlines}]}}"#);
        sandbox.json(&format!(
            "run s.ron --set 'policies=[{}]' --set '{sweep}' --replications {replications}",
            policies.join(",")
        ))["runs"]
            .take()
    };
    let all = run(&pool, r#""6h", "9h""#, 3);
    let mut random = Streams::new(1).stream();
    for _ in 0..8 {
        let mut left = pool.to_vec();
        let chosen: Vec<_> =
            (0..=random.below(4)).map(|_| left.swap_remove(random.below(left.len() as u64) as usize)).collect();
        for run in run(&chosen, r#""9h""#, 1 + random.below(3)).as_array().unwrap() {
            let peers: Vec<_> = all
                .as_array()
                .unwrap()
                .iter()
                .filter(|other| ["settings", "replication"].iter().all(|key| other[key] == run[key]))
                .collect();
            assert!(peers.len() == pool.len() && peers.iter().all(|peer| peer["input"] == run["input"]));
            assert_eq!(
                peers.iter().find(|peer| peer["policy"] == run["policy"]).unwrap()["fingerprint"],
                run["fingerprint"]
            );
        }
    }
    assert_ne!(all[0]["input"], all[1]["input"]);
}

#[test]
fn the_summary_pairs_each_replication_with_the_baselines() {
    let results = Sandbox::with(&SPOT.replace("\"on-demand\"", "\"q-learning\"")).json("run s.ron");
    let [baseline, other] =
        ["q-learning", "fixed-bid"].map(|policy| numbers(column(&results, policy, "/metrics/cost_per_job")));
    let differences: Vec<f64> = other.iter().zip(&baseline).map(|(other, baseline)| other - baseline).collect();
    let mean = differences.iter().sum::<f64>() / 3.0;
    let margin =
        4.302_652_73 * (differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / 6.0).sqrt();
    let summary = results["summary"].as_array().unwrap();
    let row = summary.iter().find(|row| row["policy"] == "fixed-bid" && row["metric"] == "cost_per_job").unwrap();
    for (key, expected) in [("n", 3.0), ("mean", mean), ("low", mean - margin), ("high", mean + margin)] {
        assert!((row["difference"][key].as_f64().unwrap() - expected).abs() < 1e-9, "{key}");
    }
    assert!(summary[0]["difference"].is_null());
}

#[test]
fn the_table_ranks_the_cheapest_first_and_nothing_else_is_printed_off_a_terminal() {
    let shown = Sandbox::with(SPOT).run("run s.ron").ends_with(0);
    let rows: Vec<Vec<_>> = shown.stdout.lines().skip(4).map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(
        (&rows[0][..2], &rows[1][..6]),
        (&["1", "fixed-bid"][..], &["2", "on-demand", "0.7875", "±", "0.0000", "baseline"][..])
    );
    assert_eq!(shown.stderr, "");
}

#[test]
fn the_event_log_accounts_for_a_run() {
    let sandbox = Sandbox::with(SPOT);
    let results = sandbox.json("run s.ron --only 0/fixed-bid/1 --events e.jsonl");
    let events: Vec<Value> = sandbox.read("e.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (metrics, named) = (&results["runs"][0]["metrics"], |name: &'static str| {
        events.iter().filter(move |event| event["event"] == name)
    });
    for (event, metric) in
        [("release", "jobs"), ("end", "jobs"), ("revocation", "revocations"), ("checkpoint", "checkpoints")]
    {
        assert!(named(event).count() > 0 && metrics[metric] == named(event).count() as f64, "{event}");
    }
    assert_eq!(metrics["cost_total"], named("end").map(|end| end["cost"].as_f64().unwrap()).sum::<f64>());
    assert!(
        events.is_sorted_by_key(|event| event["time_us"].as_i64())
            && events.iter().all(|event| event["replication"] == 1)
    );
}
