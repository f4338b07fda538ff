//! Draining, crashing, warnings and retries.

use cirrosim_kernel::{Distribution, Time};
use cirrosim_models::cluster::{Failures, OnFailure, World};
use cirrosim_sdk::cluster::{Batch, Cluster, Decision};

use crate::support::*;

fn failing(list: &[(u32, f64, f64)], on_failure: OnFailure, world: World) -> World {
    World { failures: outages(list), on_failure, ..world }
}

fn first_available(cluster: &Cluster, _: &Batch) -> Decision {
    Decision::place(*cluster.available_servers().iter().min().unwrap())
}

#[test]
fn a_draining_server_finishes_its_tasks_and_takes_no_new_one() {
    let tasks = [task(0.0, 5.0), task(0.0, 5.0), task(4.0, 1.0)];
    let run = run(&failing(&[(0, 3.0, 23.0)], OnFailure::Drain, listed(2, &tasks)), first_available);
    assert_eq!((run.times("completion"), run.get("failures")), (vec![5.0, 5.0, 10.0], 1.0));
    assert_eq!(run.get("availability"), 0.9);
}

#[test]
fn a_placement_on_a_server_that_is_down_is_a_named_rejection_that_changes_nothing() {
    let run = run(
        &failing(&[(0, 1.0, 9.0)], OnFailure::Drain, listed(2, &[task(2.0, 1.0), task(3.0, 1.0)])),
        |cluster, _| {
            assert_eq!(
                (cluster.queue_length(), cluster.engaged(), cluster.backlog(0, 0)),
                (&[0, 0][..], &[0, 0][..], 0.0)
            );
            Decision::place(0)
        },
    );
    assert_eq!((run.reasons(), run.get("energy_joules")), (vec!["server_unavailable"; 2], 0.0));
    assert!(run.outcome.warnings[0].starts_with("2 tasks were rejected for being placed on an unavailable server"));
}

#[test]
fn a_task_takes_as_long_after_a_repair_as_before() {
    for on_failure in [OnFailure::Drain, crash(0.0, 0.0, false)] {
        let tasks = [task(0.0, 3.0), task(9.0, 3.0), task(20.0, 3.0)];
        let run = run(&failing(&[(0, 10.0, 20.0)], on_failure, listed(1, &tasks)), first_server);
        let completions = run.times("completion");
        assert_eq!((completions[0], completions[completions.len() - 1], run.get("failures")), (3.0, 23.0, 1.0));
    }
}

#[test]
fn at_one_instant_a_completion_precedes_a_failure_which_precedes_a_decision() {
    let run = run(
        &failing(&[(0, 5.0, 9.0)], crash(0.0, 0.0, false), listed(2, &[task(0.0, 5.0), task(5.0, 95.0)])),
        first_available,
    );
    let at_five = run.events.iter().filter(|entry| entry["time_us"] == 5_000_000);
    let order: Vec<_> = at_five.map(|entry| entry["event"].as_str().unwrap()).collect();
    assert_eq!(order, ["completion", "failure", "pending", "placement"]);
    assert_eq!((run.outcomes(), run.get("servers_on")), ([2, 0, 0], 1.0));
}

#[test]
fn two_servers_at_200_watts_that_crash_after_3_seconds_use_1200_joules() {
    let world = listed(2, &[task(0.0, 10.0), task(0.0, 10.0)]);
    let run = run(&failing(&[(0, 3.0, 4.0), (1, 3.0, 4.0)], crash(0.0, 0.0, false), world), |_, batch| {
        Decision::place(batch.oldest().id as u32)
    });
    assert_eq!((run.get("energy_joules"), run.outcomes(), run.get("reward")), (1200.0, [0, 0, 2], -1202.0));
}

#[test]
fn a_lost_task_never_completes_and_leaves_its_vm_free() {
    let tasks = [task(0.0, 500.0), task(0.0, 1.0), task(5.0, 1.0)];
    let run = run(&failing(&[(0, 3.0, 4.0)], crash(0.0, 0.0, false), listed(1, &tasks)), first_server);
    assert_eq!((run.times("loss"), run.times("completion")), (vec![3.0, 3.0], vec![6.0]));
    // Nor does it keep the clock running.
    assert_eq!(run.outcome.series[0].points.last().unwrap()[0], 100.0);
}

#[test]
fn a_crash_after_the_horizon_still_loses_tasks() {
    let run = run(&failing(&[(0, 120.0, 130.0)], crash(0.0, 0.0, false), listed(1, &[task(99.0, 50.0)])), first_server);
    assert_eq!((run.times("loss"), run.get("energy_joules"), run.get("availability")), (vec![120.0], 4200.0, 1.0));
}

#[test]
fn a_retried_task_starts_over_at_a_boundary_with_its_old_deadline_and_decision_time() {
    let world = World { slot: Some(seconds(2.0)), ..listed(2, &[due(task(1.0, 4.0), 9.0), due(task(1.0, 1.0), 9.0)]) };
    let run = run(&failing(&[(0, 4.5, 50.0)], crash(0.0, 0.0, true), world), first_available);
    assert_eq!((run.times("placement"), run.times("completion")), (vec![2.0, 2.0, 6.0], vec![10.0]));
    assert_eq!((run.outcomes(), run.get("retries"), run.get("benefit")), ([1, 1, 0], 2.0, 4.0 / 8.0));
}

#[test]
fn an_announced_server_takes_no_new_task_and_loses_only_what_is_left_at_the_failure() {
    let tasks = [task(5.0, 4.0), task(5.0, 4.0), task(7.0, 1.0)];
    let run = run(&failing(&[(0, 10.0, 17.0)], crash(3.0, 1.0, false), listed(2, &tasks)), first_available);
    assert_eq!(
        (run.times("warning"), run.times("completion"), run.times("loss")),
        (vec![7.0], vec![8.0, 9.0], vec![10.0])
    );
    assert_eq!(run.get("availability"), 0.95);
}

#[test]
fn a_warning_longer_than_the_uptime_starts_at_the_repair() {
    let run = run(
        &failing(&[(0, 2.0, 5.0), (0, 8.0, 9.0)], crash(30.0, 1.0, false), listed(2, &[task(5.0, 1.0)])),
        |cluster, _| {
            assert_eq!(cluster.available(), [0, 1]);
            Decision::place(1)
        },
    );
    assert_eq!((run.times("warning"), run.outcomes()), (vec![0.0, 5.0], [1, 0, 0]));
}

#[test]
fn recall_sets_the_share_of_failures_that_are_announced_and_moves_none() {
    let time = |mean| Distribution::Exp { mean: seconds(mean), shift: Time::ZERO };
    let [none, some, all] = [0.0, 0.3, 1.0].map(|recall| {
        let failures = Failures::Renewal { up: time(1.0), down: time(1.0) };
        run(&World { failures, on_failure: crash(0.01, recall, false), ..listed(100, &[]) }, first_server)
    });
    assert!(none.get("failures") > 4000.0);
    for (run, recall) in [(&none, 0.0), (&some, 0.3), (&all, 1.0)] {
        assert_eq!(run.times("failure"), none.times("failure"));
        assert_near(run.all("warning").count() as f64 / run.get("failures"), recall, 0.06);
    }
}

#[test]
fn the_changes_stay_few_however_many_failures_pass_between_two_decisions() {
    let failures =
        Failures::Renewal { up: Distribution::Constant(seconds(0.02)), down: Distribution::Constant(seconds(0.01)) };
    let run = run(&World { failures, ..listed(3, &[task(90.005, 1.0)]) }, |cluster, _| {
        assert!(cluster.changes().count() < 100);
        assert!((0..3).all(|server| cluster.changed_server().contains(&server)));
        Decision::place(0)
    });
    assert_eq!((run.outcomes(), run.get("failures")), ([1, 0, 0], 9999.0));
}
