//! Our scheduler: its promises in every kind of world, and what its prices do.

use cirrosim_kernel::{Distribution, Time};
use cirrosim_models::cluster::{Poisson, Reward, Tasks, World};
use cirrosim_sdk::cluster::{Action, Decision};
use proptest::prelude::*;

use crate::common::{ROOT, Sandbox, metric};
use crate::support::*;

const OURS: &str = "shadow-price";

/// Four fast servers, which can do half of the work, and forty slow ones. Energy is free.
fn scarce() -> World {
    let tasks = Tasks::Poisson(poisson(8.0, Distribution::Exp { mean: 8.0, shift: 0.0 }));
    let servers = vec![group(40, 2.0, 0.0, 0.0), group(4, 8.0, 0.0, 0.0)];
    World { servers, ..world(0, 500.0, tasks) }
}

fn lead(world: &World) -> f64 {
    run_bundled(OURS, world).get("reward") / run_bundled("candidate-heuristic", world).get("reward")
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn it_places_a_task_only_where_it_is_accepted_and_accounts_for_all(world in worlds()) {
        let run = run_checking(OURS, &world, |cluster, batch, Decision { action, task, server, .. }| {
            let task = batch.task(task);
            assert!(action != Action::PLACE || cluster.is_available(server) && cluster.finish(&task, server) <= task.deadline);
        });
        run.outcomes();
    }
}

#[test]
fn scarce_fast_servers_go_to_small_tasks_with_or_without_slots() {
    for slot in [None, Some(seconds(0.5))] {
        let (world, mut sizes) = (World { slot, ..scarce() }, [(0.0, 0.0); 2]);
        run_checking(OURS, &world, |_, batch, decision| {
            if decision.action == Action::PLACE {
                let (sum, count) = &mut sizes[usize::from(decision.server >= 40)];
                (*sum, *count) = (*sum + batch.task(decision.task).size, *count + 1.0);
            }
        });
        let [slow, fast] = sizes.map(|(sum, count)| sum / count);
        assert!(slow > 2.0 * fast, "{slow}, {fast}");
        assert!(lead(&world) > 1.1, "{}", lead(&world));
    }
}

#[test]
fn fast_servers_that_are_plentiful_take_every_task() {
    let world = World { servers: vec![group(40, 2.0, 0.0, 0.0), group(40, 8.0, 0.0, 0.0)], ..scarce() };
    run_checking(OURS, &world, |_, _, decision| assert!(decision.action == Action::PLACE && decision.server >= 40));
}

#[test]
fn of_two_kinds_with_one_speed_it_takes_the_frugal_one() {
    let servers = vec![group(40, 8.0, 0.2, 0.4), group(40, 8.0, 0.1, 0.2)];
    run_checking(OURS, &World { servers, ..scarce() }, |_, _, decision| assert!(decision.server >= 40));
}

#[test]
fn a_fleet_in_which_no_two_servers_are_alike_is_priced_too() {
    let servers = (0..44).map(|server| group(1, 2.0 + 6.0 * 0.8f64.powi(server), 0.0, 0.0)).collect();
    assert!(lead(&World { servers, ..scarce() }) > 1.05);
}

#[test]
fn in_overload_without_deadlines_it_holds_tasks_back_and_rejects_none() {
    let tasks = Tasks::Poisson(poisson(30.0, Distribution::Exp { mean: 8.0, shift: 0.0 }));
    let (world, mut holds) = (World { tasks, horizon: Time::SECOND * 100, ..scarce() }, 0);
    let run = run_checking(OURS, &world, |_, _, decision| holds += u32::from(decision.action == Action::HOLD));
    assert!(holds > 0 && run.get("rejected") == 0.0, "{holds}");
    assert!(lead(&world) > 2.0);
}

#[test]
fn it_leads_in_the_typical_experiment_and_holds_its_own_in_the_counter_example() {
    for (name, counts, least) in [("typical", [100, 60, 30, 10], 1.2), ("counter-example", [50; 4], 1.0)] {
        let sets =
            counts.iter().enumerate().map(|(group, count)| format!("--set model.servers.{group}.count={count} "));
        let sets = sets.collect::<String>() + "--set model.tasks.rate=60 --replications 1";
        let results = Sandbox::new().json(&format!("run '{ROOT}/scenarios/zhang/{name}.ron' {sets}"));
        let [ours, h_adp, heuristic] =
            ["shadow-price (ours)", "h-adp", "candidate-heuristic"].map(|policy| metric(&results, policy, "reward"));
        assert!(ours > least * h_adp.max(heuristic), "{name}: {ours}, {h_adp}, {heuristic}");
    }
}

#[test]
fn a_high_penalty_brings_no_rejections_where_every_task_can_be_served() {
    let deadline = Some(Distribution::Constant(seconds(2.5)));
    let tasks = Tasks::Poisson(Poisson { deadline, ..poisson(60.0, Distribution::Constant(5000.0)) });
    let (servers, reward) =
        (vec![group(20, 16000.0, 0.0, 0.0)], Reward { benefit: 0.001, per_joule: 0.0, penalty: 1e4 });
    let world = World { servers, reward, ..world(0, 500.0, tasks) };
    assert_eq!(["min-min", "shadow-price"].map(|policy| run_bundled(policy, &world).get("rejected")), [0.0; 2]);
}
