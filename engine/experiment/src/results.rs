//! The results of an experiment, as `results.json` holds them. Nothing in them varies by machine.

use std::collections::BTreeMap;
use std::path::Path;

use cirrosim_kernel::Series;
use cirrosim_models::Metric;
use cirrosim_models::spot::Timeline;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::statistics::Estimator;
use crate::{Error, Result, Shard};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Deserialize)]
pub struct Results {
    /// Of the cirrosim that made them.
    pub version: String,
    pub scenario: ResolvedScenario,
    /// Set if the runs are only one shard's.
    pub shard: Option<Shard>,
    /// The label that differences are taken from.
    pub baseline: String,
    /// In order of cell, policy and replication.
    pub runs: Vec<Run>,
    /// In order of cell, policy and metric.
    pub summary: Vec<Summary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolvedScenario {
    pub name: String,
    /// `spot` or `cluster`.
    pub model: String,
    /// The labels.
    pub policies: Vec<String>,
    pub cells: Vec<ResolvedCell>,
}

/// A cell with every default filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolvedCell {
    /// What its case and the sweep set, by path.
    pub settings: Map<String, Value>,
    pub seed: u64,
    pub replications: u32,
    pub training: Value,
    pub model: Value,
    pub traces: Vec<TraceDigest>,
    pub policies: Vec<ResolvedPolicy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceDigest {
    pub path: String,
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolvedPolicy {
    pub label: String,
    pub policy: String,
    pub params: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub cell: usize,
    pub settings: Map<String, Value>,
    /// The label.
    pub policy: String,
    pub replication: u32,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub input: Option<String>,
    pub fingerprint: Option<String>,
    /// Empty if the run failed. A mean over nothing is null.
    pub metrics: Map<String, Value>,
    /// Only for a policy that sees the future: whether no other policy can beat this result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Only in the first replication of the first cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charts: Option<Charts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Ok,
    /// The policy reported a failure, panicked or gave an invalid answer.
    Failed,
    /// Its process ended.
    Crashed,
    Timeout,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Charts {
    /// The model's, then the policy's own.
    pub series: Vec<Series>,
    pub timelines: Vec<Timeline>,
}

/// A mean over `n` replications, with its 95% Student-t interval if there are two or more.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub n: usize,
    pub mean: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub cell: usize,
    pub policy: String,
    pub metric: String,
    #[serde(flatten)]
    pub value: Interval,
    /// The policy minus the baseline, over the replications in which both finished. Null for the baseline.
    pub difference: Option<Interval>,
}

impl Run {
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.get(name)?.as_f64()
    }
}

impl Interval {
    /// Of `first` minus `second` in a metric, over the replications in which both have it.
    pub fn paired(first: &[Run], second: &[Run], metric: &str) -> Interval {
        Estimator::default().interval(&differences(first, second, metric))
    }
}

fn differences(first: &[Run], second: &[Run], metric: &str) -> Vec<f64> {
    let difference = |run: &Run| {
        let partner = &second[second.binary_search_by_key(&run.replication, |other| other.replication).ok()?];
        Some(run.metric(metric)? - partner.metric(metric)?)
    };
    first.iter().filter_map(difference).collect()
}

impl Results {
    /// The runs must be in order. The first policy is the baseline.
    pub(crate) fn new(scenario: ResolvedScenario, runs: Vec<Run>, shard: Option<Shard>) -> Results {
        let (version, baseline) = (env!("CARGO_PKG_VERSION").into(), scenario.policies[0].clone());
        let mut results = Results { version, scenario, shard, baseline, runs, summary: Vec::new() };
        results.summarise();
        results
    }

    /// The model's metrics, the headline first.
    pub fn metrics(&self) -> &'static [Metric] {
        crate::models::metrics(&self.scenario.model).expect("results are made and read only for known models")
    }

    /// A policy's runs in a cell, by replication.
    pub fn runs_of(&self, cell: usize, label: &str) -> &[Run] {
        let runs = &self.runs
            [self.runs.partition_point(|run| run.cell < cell)..self.runs.partition_point(|run| run.cell <= cell)];
        runs.chunk_by(|a, b| a.policy == b.policy).find(|runs| runs[0].policy == label).unwrap_or_default()
    }

    pub fn summary_of(&self, cell: usize, label: &str, metric: &str) -> Option<&Summary> {
        let rows = self.summary[self.summary.partition_point(|row| row.cell < cell)..].iter();
        rows.take_while(|row| row.cell == cell).find(|row| row.policy == label && row.metric == metric)
    }

    /// Pairs anew.
    pub fn set_baseline(&mut self, label: &str) -> Result<()> {
        let labels = self.scenario.policies.iter().map(String::as_str);
        if labels.clone().all(|known| known != label) {
            return Err(Error::input(format!("the results have no policy labelled `{label}`")).suggest(label, labels));
        }
        self.baseline = label.into();
        self.summarise();
        Ok(())
    }

    fn summarise(&mut self) {
        let (mut estimator, mut summary) = (Estimator::default(), Vec::new());
        for cell in self.runs.chunk_by(|a, b| a.cell == b.cell) {
            let baseline = self.runs_of(cell[0].cell, &self.baseline);
            for runs in cell.chunk_by(|a, b| a.policy == b.policy) {
                let Some(finished) = runs.iter().find(|run| run.status == Status::Ok) else { continue };
                for metric in finished.metrics.keys() {
                    let value =
                        estimator.interval(&runs.iter().filter_map(|run| run.metric(metric)).collect::<Vec<_>>());
                    let difference = (finished.policy != self.baseline)
                        .then(|| estimator.interval(&differences(runs, baseline, metric)));
                    summary.push(Summary {
                        cell: finished.cell,
                        policy: finished.policy.clone(),
                        metric: metric.clone(),
                        value,
                        difference,
                    });
                }
            }
        }
        self.summary = summary;
    }

    /// JSON with one run or summary to a line, so that two files can be compared with `diff`.
    pub fn to_json(&self) -> String {
        self.to_json_with(None)
    }

    /// A shard's file also says which builds made it, so that shards of different builds are never merged.
    pub(crate) fn to_json_with(&self, builds: Option<&BTreeMap<String, String>>) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("results have only text for keys")
        }
        fn lines<T: Serialize>(items: &[T]) -> String {
            format!("[\n{}\n]", items.iter().map(json).collect::<Vec<_>>().join(",\n"))
        }
        let mut members =
            vec![("format", json(&FORMAT)), ("version", json(&self.version)), ("scenario", json(&self.scenario))];
        members.extend(self.shard.map(|shard| ("shard", json(&shard))));
        members.extend(builds.map(|builds| ("builds", json(builds))));
        members.extend([
            ("baseline", json(&self.baseline)),
            ("runs", lines(&self.runs)),
            ("summary", lines(&self.summary)),
        ]);
        format!(
            "{{\n{}\n}}\n",
            members.iter().map(|(key, value)| format!("\"{key}\": {value}")).collect::<Vec<_>>().join(",\n")
        )
    }

    /// Reads `results.json`, or a shard's file with the builds that made it.
    pub(crate) fn read(path: &Path) -> Result<(Results, BTreeMap<String, String>)> {
        #[derive(Deserialize)]
        struct Envelope {
            format: u32,
            #[serde(default)]
            builds: BTreeMap<String, String>,
        }
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::input(format!("{} does not hold cirrosim's results: {cause}", path.display()))
                .help("repeat the `cirrosim run` that wrote it; runs that were saved are not done again")
        };
        let bytes = std::fs::read(path).map_err(|cause| Error::reading(path, &cause))?;
        let Envelope { format, builds } = serde_json::from_slice(&bytes).map_err(|cause| damaged(&cause))?;
        let newer = |what: String| {
            Err(Error::input(format!("{} has {what}, which this cirrosim does not know", path.display()))
                .help("upgrade cirrosim"))
        };
        if format != FORMAT {
            return newer(format!("results of format {format}"));
        }
        let results: Results = serde_json::from_slice(&bytes).map_err(|cause| damaged(&cause))?;
        let scenario = &results.scenario;
        if crate::models::metrics(&scenario.model).is_none() {
            return newer(format!("the model `{}`", scenario.model));
        }
        let places: Option<Vec<_>> = results.runs.iter().map(|run| scenario.place_of(run)).collect();
        let sound = places.is_some_and(|places| places.is_sorted_by(|a, b| a < b))
            && scenario.policies.contains(&results.baseline)
            && !scenario.cells.is_empty()
            && results.summary.iter().all(|row| row.cell < scenario.cells.len())
            && results.shard.is_none_or(Shard::is_valid);
        if sound { Ok((results, builds)) } else { Err(damaged(&"its runs do not fit its scenario")) }
    }
}

impl ResolvedScenario {
    /// `None` for a run that this scenario does not have.
    pub(crate) fn place_of(&self, run: &Run) -> Option<crate::RunId> {
        let policy = self.policies.iter().position(|label| *label == run.policy)?;
        (run.replication < self.cells.get(run.cell)?.replications).then_some(crate::RunId {
            cell: run.cell,
            policy,
            replication: run.replication,
        })
    }
}
