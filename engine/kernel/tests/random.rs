use std::collections::HashSet;

use cirrosim_kernel::{Choice, Digest, Distribution, Streams};

const ALL: [Distribution<f64>; 6] = [
    Distribution::Constant(3.0),
    Distribution::Uniform { min: 1.0, max: 4.0 },
    Distribution::Exp { mean: 20.0, shift: 15.0 },
    Distribution::Weibull { shape: 0.8, scale: 500.0 },
    Distribution::LogNormal { mu: 4.0, sigma: 0.9 },
    Distribution::Pareto { scale: 2.0, shape: 3.0 },
];

#[test]
fn draws_have_the_stated_mean_and_range() {
    for distribution in ALL {
        let mut stream = Streams::new(7).stream();
        let (least, greatest) = distribution.range();
        let draws: Vec<f64> = (0..200_000).map(|_| distribution.sample(&mut stream)).collect();
        assert!(draws.iter().all(|draw| (least..=greatest).contains(draw)));
        let mean = draws.iter().sum::<f64>() / draws.len() as f64;
        assert!((mean / distribution.mean() - 1.0).abs() < 0.01, "{distribution:?}: {mean}");
    }
}

#[test]
fn different_keys_give_different_streams() {
    let mut first_draws = HashSet::new();
    for (seed, replication) in (0..100).flat_map(|seed| (0..100).map(move |replication| (seed, replication))) {
        for purpose in ["price", "jobs"] {
            assert!(first_draws.insert(Streams::new(seed).index(replication).named(purpose).stream().bits()));
        }
    }
}

/// Published results depend on these bits. If an upgrade of a dependency changes them, undo the upgrade.
#[test]
fn a_seed_keeps_giving_the_same_bits() {
    let mut stream = Streams::new(1).index(2).named("golden").stream();
    let choice = Choice::new(vec![0.2, 0.0, 0.5, 0.3]).unwrap();
    let mut digest = Digest::default();
    for _ in 0..50_000 {
        ALL.iter().for_each(|distribution| digest.add_float(distribution.sample(&mut stream)));
        digest.add(choice.sample(&mut stream) as u64);
    }
    assert_eq!(digest.value(), 5_168_125_872_358_420_980);
}
