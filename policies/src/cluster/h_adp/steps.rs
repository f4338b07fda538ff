//! The step-size rules of Zhang et al. (2016), section 4.1.

use cirrosim_sdk::{Host, Result};

#[derive(Clone, Copy)]
pub(super) enum StepRule {
    Constant(f64),
    Harmonic { b: f64 },
    SearchThenConverge { first: f64, a: f64, b: f64, power: f64 },
}

impl StepRule {
    /// Those that `step_rules` lists, with their constants.
    pub(super) fn listed(host: &Host) -> Result<Vec<StepRule>> {
        let known = [
            StepRule::Constant(host.param("constant_step")?),
            StepRule::Harmonic { b: host.param("harmonic_b")? },
            StepRule::SearchThenConverge {
                first: host.param("search_step")?,
                a: host.param("search_a")?,
                b: host.param("search_b")?,
                power: host.param("search_power")?,
            },
        ];
        let help = "in `step_rules`, list any of constant, harmonic and search-then-converge";
        let list: String = host.param("step_rules")?;
        let names = list.split([' ', ',']).filter(|name| !name.is_empty());
        let find = |name| known.into_iter().find(|rule| rule.name() == name).ok_or(name);
        match names.map(find).collect::<std::result::Result<Vec<_>, _>>() {
            Err(name) => Err(format!("{name:?} is not a step rule; {help}").into()),
            Ok(rules) if rules.is_empty() => Err(format!("there is no step rule; {help}").into()),
            Ok(rules) => Ok(rules),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            StepRule::Constant(_) => "constant",
            StepRule::Harmonic { .. } => "harmonic",
            StepRule::SearchThenConverge { .. } => "search-then-converge",
        }
    }

    /// The step after slot `t`, counted from 1.
    pub(super) fn step(self, t: f64) -> f64 {
        match self {
            StepRule::Constant(step) => step,
            StepRule::Harmonic { b } => b / (b + t),
            StepRule::SearchThenConverge { first, a, b, power } => {
                first * (a / t + b) / (a / t + b + libm::pow(t, power))
            }
        }
    }
}
