//! The baselines do what their descriptions say.

use cirrosim_kernel::Distribution;
use cirrosim_models::Watch;
use cirrosim_models::cluster::{Failures, Tasks, World};
use cirrosim_sdk::cluster::Decision;
use proptest::prelude::*;

use crate::index::{available, scan_for_earliest_finish};
use crate::support::*;

pub(crate) const BUNDLED: [&str; 7] =
    ["random", "load-balancing", "round-robin", "power-of-two", "candidate-heuristic", "h-adp", "min-min"];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_bundled_policy_picks_an_unavailable_server(world in worlds()) {
        for name in BUNDLED {
            run_checking(name, &world, |cluster, _, decision| {
                assert!(decision == Decision::REJECT || cluster.is_available(decision.server), "{name}");
            });
        }
    }

    #[test]
    fn round_robin_takes_the_next_available_server(world in worlds()) {
        let mut next = 0;
        run_checking("round-robin", &world, |cluster, _, decision| {
            let expected = available(cluster).find(|&server| server >= next).or(available(cluster).next());
            assert_eq!(Some(decision.server), expected);
            next = decision.server + 1;
        });
    }

    #[test]
    fn min_min_takes_the_pair_of_task_and_server_that_finishes_first_within_its_type(world in worlds()) {
        run_checking("min-min", &world, |cluster, batch, decision| {
            let chosen = batch.task(decision.task);
            let pending = (0..batch.count()).filter(|&index| batch.pending()[index as usize] == 1).map(|index| batch.task(index));
            let rivals = pending.filter(|task| task.task_type == chosen.task_type);
            let finishes = rivals.map(|task| cluster.finish(&task, scan_for_earliest_finish(cluster, &task).unwrap()));
            assert_eq!(Some(cluster.finish(&chosen, decision.server)), finishes.min());
        });
    }
}

#[test]
fn random_and_load_balancing_spread_tasks_evenly_over_idle_servers_of_any_speed() {
    let tasks = Tasks::Poisson(poisson(1.0, Distribution::Constant(1e-6)));
    let servers = vec![group(1, 8.0, 0.0, 0.0), group(4, 1.0, 0.0, 0.0)];
    let world = World { servers, failures: outages(&[(2, 0.0, 1e9)]), ..world(0, 4e4, tasks) };
    for name in ["random", "load-balancing"] {
        let mut counts = [0.0; 5];
        run_checking(name, &world, |_, _, decision| counts[decision.server as usize] += 1.0);
        counts
            .into_iter()
            .zip([1e4, 1e4, 0.0, 1e4, 1e4])
            .for_each(|(count, expected)| assert_near(count, expected, 0.04));
    }
}

#[test]
fn drawing_ahead_in_a_large_cluster_leaves_the_random_choices_as_they_were() {
    let tasks = Tasks::Poisson(poisson(150.0, Distribution::Exp { mean: 1.0, shift: 0.0 }));
    let [up, down] = [20.0, 2.0].map(|mean| Distribution::Exp { mean: seconds(mean), shift: seconds(0.0) });
    let (failures, on_failure) = (Failures::Renewal { up, down }, crash(0.0, 0.0, true));
    let world = World { slot: Some(seconds(1.0)), failures, on_failure, ..world(100_000, 4.0, tasks) };
    let mut one_by_one = Bundled::new("power-of-two", &[("choices", "1")], 0).unwrap();
    let expected = one_by_one.episode(start(&world, Watch::default()), false, |_, _, _| {}).unwrap();
    assert!(expected.get("retries") > 0.0);
    assert_eq!(run_bundled("random", &world).outcome.fingerprint, expected.outcome.fingerprint);
}

#[test]
fn power_of_two_with_one_choice_is_random_and_with_many_the_shortest_queue() {
    let world = world(3, 200.0, Tasks::Poisson(poisson(2.7, Distribution::Exp { mean: 1.0, shift: 0.0 })));
    let with = |choices| Bundled::new("power-of-two", &[("choices", choices)], 0).unwrap();
    let one = with("1").episode(start(&world, Watch::default()), false, |_, _, _| {}).unwrap();
    assert_eq!(one.outcome.fingerprint, run_bundled("random", &world).outcome.fingerprint);
    let many = with("100").episode(start(&world, Watch::default()), false, |cluster, _, decision| {
        assert_eq!(Some(&cluster.queue_length()[decision.server as usize]), cluster.queue_length().iter().min());
    });
    assert!(many.unwrap().get("tasks") > 400.0);
}
