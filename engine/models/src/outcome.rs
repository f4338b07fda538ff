//! What every model's episode ends with.

use cirrosim_kernel::Series;

use crate::spot::Timeline;

/// What to record beside the metrics. Watching never changes a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    pub charts: bool,
    pub events: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// A digest of the outside events, over a span that no policy can change.
    pub input: u64,
    /// A digest of the decisions and what came of them.
    pub fingerprint: u64,
    /// In the order of the model's `METRICS`. A mean over nothing is `None`.
    pub metrics: Vec<(&'static str, Option<f64>)>,
    pub warnings: Vec<String>,
    pub series: Vec<Series>,
    pub timelines: Vec<Timeline>,
}

impl Outcome {
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.iter().find(|(known, _)| *known == name).and_then(|&(_, value)| value)
    }
}

/// What a metric means. A model lists its metrics in `METRICS`, the headline first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    /// Its key in the results.
    pub name: &'static str,
    /// For an axis or a column, with the unit.
    pub title: &'static str,
    pub better: Better,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Lower,
    Higher,
    Neither,
}

impl Metric {
    pub const fn new(name: &'static str, title: &'static str, better: Better) -> Metric {
        Metric { name, title, better }
    }
}
