//! `--shard` and `cirrosim report`.

use crate::common::{SPOT, Sandbox};

#[test]
fn shards_merge_to_the_bytes_of_one_run_from_one_folder_or_several() {
    let sandbox = Sandbox::with(SPOT);
    let whole = sandbox.run("run s.ron --json").ends_with(0).stdout;
    // There are more shards than runs, so one is empty.
    for index in 1..=7 {
        sandbox.run(&format!("run s.ron --shard {index}/7 --out shared")).ends_with(0);
    }
    for index in 1..=2 {
        sandbox.run(&format!("run s.ron --shard {index}/2 --out part{index}")).ends_with(0);
    }
    for (folders, first) in [("shared", "shared"), ("part2 part1", "part2"), ("part2", "part2")] {
        assert_eq!(sandbox.run(&format!("report {folders} --json")).ends_with(0).stdout, whole);
        assert_eq!(sandbox.read(&format!("{first}/results.json")), whole);
    }
}

#[test]
#[cfg(unix)]
fn missing_doubled_and_foreign_shards_are_named() {
    let sandbox = Sandbox::with(&SPOT.replace("\"fixed-bid\"", "\"./faulty\""));
    sandbox.build_c("tests/plugins/faulty.c", "faulty", &[]);
    for arguments in ["1/3 --out a", "2/3 --out b", "2/3 --out again", "3/3 --out seeded --seed 9", "3/4 --out quarter"]
    {
        sandbox.run(&format!("run s.ron --shard {arguments}")).ends_with(0);
    }
    sandbox.build_c("tests/plugins/faulty.c", "faulty", &["-DBID=0.2"]);
    sandbox.run("run s.ron --shard 3/3 --out rebuilt").ends_with(0);
    sandbox.run("report a").ends_with(2).says(&["missing: shard 2/3, 3/3"]);
    sandbox.run("report a b again").ends_with(2).says(&["shard 2/3 is doubled", "again/shard-2-of-3.json"]);
    sandbox.run("report seeded a b").ends_with(2).says(&["seeded/shard-3-of-3.json is foreign", "seed differs"]);
    sandbox.run("report a b quarter").ends_with(2).says(&["one of 4 parts"]);
    sandbox.run("report a b rebuilt").ends_with(2).says(&["another build of the plugin of `faulty`"]);
}

#[test]
fn another_baseline_pairs_anew_and_leaves_the_stored_results() {
    let sandbox = Sandbox::with(SPOT);
    let stored = sandbox.run("run s.ron --out out --json").ends_with(0).stdout;
    let difference = |results: &serde_json::Value, policy: &str| {
        results["summary"].as_array().unwrap().iter().find(|row| row["policy"] == policy).unwrap()["difference"]["mean"]
            .as_f64()
            .unwrap()
    };
    let (before, after) = (sandbox.json("report out"), sandbox.json("report out --baseline fixed-bid"));
    assert_eq!(difference(&before, "fixed-bid"), -difference(&after, "on-demand"));
    assert_eq!(sandbox.read("out/results.json"), stored);
    sandbox.run("report out --baseline fixed").ends_with(2).says(&["did you mean `fixed-bid`?"]);
}

#[test]
fn results_that_are_damaged_or_from_a_later_version_are_refused() {
    let sandbox = Sandbox::with(SPOT);
    let stored = sandbox.run("run s.ron --json").ends_with(0).stdout;
    let cases = [
        (stored[..500].to_string(), "does not hold"),
        (stored.replace("\"cell\":0", "\"cell\":4"), "do not fit"),
        (stored.replace("\"format\": 1", "\"format\": 2"), "upgrade"),
    ];
    for (text, said) in cases {
        sandbox.write("out/results.json", text);
        sandbox.run("report out").ends_with(2).says(&[said]);
    }
}

#[test]
fn report_shows_the_last_run_in_a_folder_however_it_was_divided() {
    let sandbox = Sandbox::with(SPOT);
    for (seed, shards) in [(1, 0), (2, 3), (1, 0), (3, 3), (4, 2)] {
        let run = format!("run s.ron --seed {seed} --out out");
        let parts = (1..=shards).map(|index| format!("{run} --shard {index}/{shards}"));
        for command in parts.chain((shards == 0).then(|| run.clone())) {
            sandbox.run(&command).ends_with(0);
        }
        assert_eq!(sandbox.json("report out --out elsewhere")["scenario"]["cells"][0]["seed"], seed);
    }
    for folder in ["out", "elsewhere"] {
        sandbox.run(&format!("reproduce {folder}")).ends_with(0).says(&["the same bytes"]);
    }
}
