//! The files in the folder.

use crate::common::{ROOT, SPOT, Sandbox};
use crate::{AWKWARD, charts, reported, spot};

#[test]
fn any_number_of_workers_and_merged_shards_give_the_same_bytes() {
    let sandbox = reported(&spot(AWKWARD), "--jobs 1");
    sandbox.run("run s.ron --jobs 3 --out three").ends_with(0).says(&["report.html"]);
    sandbox.run("run s.ron --shard 1/2 --out merged").ends_with(0);
    assert!(!sandbox.path("merged/report.html").exists() && !sandbox.path("merged/runs.csv").exists());
    sandbox.run("run s.ron --shard 2/2 --out merged").ends_with(0);
    sandbox.run("report merged").ends_with(0);
    for folder in ["three", "merged"] {
        assert!(charts(&sandbox, folder) == charts(&sandbox, "out"));
        for name in ["report.html", "runs.csv", "summary.csv"] {
            assert!(sandbox.read(&format!("{folder}/{name}")) == sandbox.read(&format!("out/{name}")), "{name}");
        }
    }
}

/// The committed chart was made on another machine than most that run this.
#[test]
fn the_chart_in_the_docs_is_what_its_command_makes() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("run '{ROOT}/scenarios/checkpoints.ron' --set model.checkpoint.overhead=5min --out out"))
        .ends_with(0);
    let committed = std::fs::read_to_string(format!("{ROOT}/docs/images/timeline.svg")).unwrap().replace('\r', "");
    assert!(sandbox.read("out/charts/cell-0-timeline.svg") == committed, "repeat the commands in docs/report.md");
}

#[test]
fn every_chart_of_the_page_is_a_file() {
    let sandbox = reported(&spot(AWKWARD), "");
    let (page, charts) = (sandbox.read("out/report.html"), charts(&sandbox, "out"));
    assert_eq!(page.matches("<figure>").count(), charts.len());
    for (name, svg) in charts {
        assert!(
            page.contains(&format!("href=\"charts/{name}\"")) && page.contains(svg.split_once('\n').unwrap().1),
            "{name}"
        );
    }
}

#[test]
fn another_baseline_leaves_no_stale_chart_and_spares_the_users_own() {
    let sandbox = Sandbox::with(SPOT);
    sandbox.build_c("tests/plugins/faulty.c", "faulty", &["-DFAULT=\"fails\""]);
    sandbox.run("run s.ron --out out --policy ./faulty").ends_with(1);
    let before = charts(&sandbox, "out");
    sandbox.write("out/charts/mine.svg", &before["cell-0-differences.svg"]);

    sandbox.run("report out --baseline fixed-bid").ends_with(1);
    let after = charts(&sandbox, "out");
    assert!(after["cell-0-differences.svg"].contains("minus that of fixed-bid"));
    assert_eq!(after["cell-0-cost-per-job.svg"], before["cell-0-cost-per-job.svg"], "colours stay with their policies");

    // Nothing can be paired with a policy that failed.
    sandbox.run("report out --baseline faulty").ends_with(1);
    let after = charts(&sandbox, "out");
    assert!(!after.contains_key("cell-0-differences.svg") && after.contains_key("mine.svg"));
}

#[test]
fn a_large_sweep_gives_a_small_page_and_whole_sheets() {
    let bids: Vec<f64> = (1..=1500).map(|step| f64::from(step) / 2500.0).collect();
    let sweep = format!(r#"policies: ["fixed-bid"], sweep: {{"policies.fixed-bid.params.bid": {bids:?}}},"#);
    let sandbox = reported(&spot(&sweep), "--replications 1 --set model.jobs.0.count=2");
    let page = sandbox.read("out/report.html");
    assert!(page.len() < 200_000, "{} bytes", page.len());
    assert!(page.contains("mean of up to 15 neighbouring cells") && page.contains("has all 1,500 cells"));
    assert_eq!(sandbox.read("out/runs.csv").lines().count(), 1501);
}
