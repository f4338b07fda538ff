//! From values to places along an axis, and its ticks.

use crate::words::fixed;

/// A policy may report any finite number, and differences of the very largest would overflow.
const LARGEST: f64 = 1e300;

pub(super) struct Scale {
    low: f64,
    high: f64,
    pub(super) log: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

pub(super) fn extent(values: &[f64]) -> (f64, f64) {
    let values = || values.iter().map(|value| value.clamp(-LARGEST, LARGEST));
    values().reduce(f64::min).zip(values().reduce(f64::max)).unwrap_or((0.0, 0.0))
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

/// Whether a linear axis would crowd most of the values into a corner.
pub(crate) fn is_skewed(values: &[f64]) -> bool {
    let (low, high) = extent(values);
    low > 1.0 / LARGEST && high >= 30.0 * low && sorted(values)[values.len() / 2] < high / 8.0
}

/// Whether chosen values, such as 1, 2, 4, 8, 16, lie more evenly on a logarithmic axis.
pub(crate) fn is_geometric(values: &[f64]) -> bool {
    let widest_gap = |values: Vec<f64>| {
        values.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max) / (values[values.len() - 1] - values[0])
    };
    let ((low, high), values) = (extent(values), sorted(values));
    low > 1.0 / LARGEST
        && high >= 10.0 * low
        && widest_gap(values.iter().map(|&value| libm::log10(value)).collect()) < 0.9 * widest_gap(values)
}

fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(1.0)
}

fn exponent_of(value: f64) -> i32 {
    libm::floor(libm::log10(value.abs()) + 1e-9) as i32
}

impl Scale {
    /// Spans the values with about `steps` steps, and with `round` goes on to a tick at each end.
    pub(super) fn linear(values: &[f64], steps: usize, round: bool) -> Scale {
        let (mut low, mut high) = extent(values);
        let size = low.abs().max(high.abs());
        if size < 1.0 / LARGEST {
            (low, high) = (0.0, 1.0);
        } else if high - low <= size * 1e-9 {
            (low, high) = (low - size / 10.0, high + size / 10.0);
        }
        let rough = (high - low) / steps as f64;
        let decade = power_of_ten(exponent_of(rough));
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * decade * 1.3 >= rough).unwrap_or(10.0) * decade;
        if round {
            (low, high) = ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        }
        let multiples = (low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64;
        let tick = |multiple| (multiple as f64 * step, label(multiple as f64 * step, step, low.abs().max(high.abs())));
        Scale { low, high, log: false, ticks: multiples.map(tick).collect() }
    }

    /// The values must be positive, and a factor of ten or more apart.
    pub(super) fn log(values: &[f64]) -> Scale {
        let (low, high) = extent(values);
        let (first, last) = (exponent_of(low), exponent_of(high));
        let factors: &[f64] = if high < 300.0 * low { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let decades = (first..=last).step_by((last - first) as usize / 8 + 1);
        let ticks = decades.flat_map(|exponent| factors.iter().map(move |factor| factor * power_of_ten(exponent)));
        let ticks = ticks.filter(|&tick| low * 0.999 <= tick && tick <= high * 1.001);
        Scale { low, high, log: true, ticks: ticks.map(|tick| (tick, label(tick, tick, tick))).collect() }
    }

    /// Leaves this share of the length free at each end.
    pub(super) fn padded(self, share: f64) -> Scale {
        if self.log {
            let factor = libm::pow(10.0, share * (libm::log10(self.high) - libm::log10(self.low))).min(1e6);
            Scale { low: self.low / factor, high: self.high * factor, ..self }
        } else {
            let room = (self.high - self.low) * share;
            Scale { low: self.low - room, high: self.high + room, ..self }
        }
    }

    /// A value beyond the axis is held at its end.
    pub(super) fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let [value, low, high] = [value.clamp(self.low, self.high), self.low, self.high]
            .map(|value| if self.log { libm::log10(value) } else { value });
        from + (value - low) / (high - low) * (to - from)
    }

    pub(super) fn crosses_zero(&self) -> bool {
        self.low < 0.0 && 0.0 < self.high
    }
}

/// A range of values, and the colour that stands for it on a map.
pub(crate) struct Band {
    pub(crate) from: f64,
    pub(crate) name: String,
    pub(crate) colour: &'static str,
}

/// Viridis, whose lightness alone gives the order.
const VIRIDIS: [&str; 10] =
    ["#440154", "#482878", "#3e4989", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#fde725"];

/// Ranges between round numbers that hold all the values, from the lowest.
pub(crate) fn bands(values: &[f64]) -> Vec<Band> {
    let mut finest_first = (1..=VIRIDIS.len()).rev().map(|steps| Scale::linear(values, steps, true).ticks);
    let ticks = finest_first.find(|ticks| ticks.len() <= VIRIDIS.len() + 1).unwrap_or_default();
    let band = |(index, ends): (usize, &[(f64, String)])| Band {
        from: ends[0].0,
        name: format!("{} to {}", ends[0].1, ends[1].1),
        colour: VIRIDIS[index * (VIRIDIS.len() - 1) / ticks.len().saturating_sub(2).max(1)],
    };
    ticks.windows(2).enumerate().map(band).collect()
}

/// Exact to `step`, in a form that suits an axis that reaches `largest`.
fn label(value: f64, step: f64, largest: f64) -> String {
    let (finest, coarsest) = (exponent_of(step), exponent_of(largest));
    let prefix = [(9, "G"), (6, "M"), (3, "k")].into_iter().find(|&(power, _)| coarsest >= power.max(4));
    let text = match prefix {
        _ if value == 0.0 => "0".into(),
        _ if !(-4..12).contains(&coarsest) => format!("{value:.*e}", (exponent_of(value) - finest).max(0) as usize),
        Some((power, prefix)) if power - finest <= 2 => {
            fixed(value / power_of_ten(power), (power - finest).max(0) as usize) + prefix
        }
        _ => fixed(value, (-finest).max(0) as usize),
    };
    text.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale) -> String {
        scale.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_short() {
        assert_eq!(labels(Scale::linear(&[0.0, 0.79], 5, true)), "0 0.2 0.4 0.6 0.8");
        assert_eq!(labels(Scale::linear(&[-4e5, 1.4e6], 4, true)), "−0.5M 0 0.5M 1.0M 1.5M");
        assert_eq!(labels(Scale::linear(&[0.0, 3e-7], 3, true)), "0 1e−7 2e−7 3e−7");
        assert_eq!(labels(Scale::log(&[1.0, 2e5])), "1 10 100 1,000 10k 100k");
    }

    #[test]
    fn any_finite_values_get_finite_places_and_distinct_ticks() {
        let values = [f64::MIN, -1.0, 0.0, 5e-324, 1e-299, 1e-20, 1.0, 1.0 + 1e-15, 1.0 + 1e-8, 1e18, f64::MAX];
        for pair in values.iter().flat_map(|&a| values.map(|b| [a, a, b])) {
            let scale = if is_skewed(&pair) { Scale::log(&pair) } else { Scale::linear(&pair, 5, true) }.padded(0.03);
            assert!(pair.iter().all(|&value| (0.0..=1.0).contains(&scale.place(value, 0.0, 1.0))), "{pair:?}");
            assert!((2..12).contains(&scale.ticks.len()), "{pair:?}");
            assert!(scale.ticks.windows(2).all(|ticks| ticks[0].1 != ticks[1].1), "{pair:?}");
        }
    }

    #[test]
    fn doubling_values_get_a_logarithmic_axis_and_even_ones_do_not() {
        assert!(is_geometric(&[1.0, 2.0, 4.0, 8.0, 16.0]));
        assert!(!is_geometric(&[1.0, 10.0, 20.0, 30.0]) && !is_geometric(&[0.0, 1.0, 100.0]));
        assert!(!is_geometric(&[1.0, 100.0]));
    }
}
