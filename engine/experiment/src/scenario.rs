//! A scenario file and the command line's changes to it, expanded into one tree for each cell.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::document::{Field, Kind, Node, is_within};
use crate::models::ModelSpec;
use crate::{Catalog, Error, Request, Result, lineup};

const MOST_CELLS: usize = 100_000;
const MOST_REPLICATIONS: u32 = 1_000_000;
const MOST_EPISODES: u32 = 1_000_000;

/// One cell's scenario. The ignored fields are listed so that a misspelling of one gets the right suggestion.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spec {
    #[serde(default)]
    pub(crate) name: Option<String>,
    #[serde(default = "one")]
    pub(crate) seed: u64,
    #[serde(default = "one")]
    pub(crate) replications: u32,
    #[serde(default)]
    pub(crate) training: Training,
    pub(crate) model: ModelSpec,
    #[serde(rename = "policies")]
    _policies: IgnoredAny,
    #[serde(default, rename = "sweep")]
    _sweep: IgnoredAny,
    #[serde(default, rename = "cases")]
    _cases: IgnoredAny,
}

fn one<T: From<u8>>() -> T {
    1.into()
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Training {
    pub(crate) episodes: u32,
    pub(crate) trace_share: f64,
}

impl Default for Training {
    fn default() -> Training {
        Training { episodes: 0, trace_share: 0.25 }
    }
}

impl Spec {
    pub(crate) fn read(tree: &Node) -> Result<Spec> {
        let spec: Spec = tree.read()?;
        let out_of_range =
            |path: &str, help: String| Err(tree.nearest(path).error(format!("`{path}` is out of range")).help(help));
        if !(1..=MOST_REPLICATIONS).contains(&spec.replications) {
            out_of_range("replications", format!("write a number from 1 to {MOST_REPLICATIONS}"))
        } else if spec.training.episodes > MOST_EPISODES {
            out_of_range("training.episodes", format!("write at most {MOST_EPISODES}"))
        } else if !(spec.training.trace_share > 0.0 && spec.training.trace_share < 1.0) {
            out_of_range("training.trace_share", "write a share above 0 and below 1".into())
        } else {
            Ok(spec)
        }
    }
}

/// The cells of a scenario: each case with each combination of the sweep.
pub(crate) struct Grid {
    base: Node,
    cases: Vec<Vec<Field>>,
    /// Each key with each of its values.
    sweep: Vec<Vec<Field>>,
    /// The command line has the last word.
    sets: Vec<Field>,
    pub(crate) labels: Vec<String>,
    /// The name of each label's policy, before any cell changes it.
    pub(crate) names: Vec<String>,
    pub(crate) cells: usize,
}

impl Grid {
    pub(crate) fn new(request: &Request, catalog: &mut Catalog) -> Result<Grid> {
        let mut base = Node::parse(&request.name(), &request.text, request.folders())?;
        if !matches!(base.kind, Kind::Fields(..)) {
            return Err(base
                .error("this is not a scenario")
                .help("a scenario is written as `(model: ..., policies: [...])`"));
        }
        let mut sets =
            request.sets.iter().map(|(flag, text)| request.setting(flag, text)).collect::<Result<Vec<_>>>()?;
        // A path into the policies can name a label, and those are known only once the list is complete.
        let into_policies = |set: &Field| set.name.starts_with("policies.");
        sets.iter().filter(|set| !into_policies(set)).try_for_each(|set| base.set(set))?;
        let (cases, sweep) = (base.remove("cases"), base.remove("sweep"));
        let model = ModelSpec::name_in(&base).map_or_else(|| Spec::read(&base).map(|spec| spec.model.name()), Ok)?;
        let names = lineup::complete(&mut base, request, model, catalog)?;
        sets.extract_if(.., |set| into_policies(set) && set.name.ends_with(".label"))
            .try_for_each(|set| base.set(&set))?;
        let labels = lineup::labels(&base)?;
        sets.retain(|set| !["cases", "sweep"].iter().any(|grid| is_within(&set.name, grid)) && set.name != "policies");

        let covers = |outer: &Field, field: &Field| {
            is_within(&lineup::numbered(&field.name, &labels), &lineup::numbered(&outer.name, &labels))
        };
        let is_free = |field: &Field| !sets.iter().any(|set| covers(set, field));
        let mut cases = cases.as_ref().map_or(Ok(Vec::new()), read_cases)?;
        cases.iter_mut().for_each(|case| case.retain(is_free));
        if cases.iter().all(Vec::is_empty) {
            cases = vec![Vec::new()];
        }
        let mut axes = sweep.as_ref().map_or(Ok(Vec::new()), read_sweep)?;
        axes.retain(|axis| is_free(&axis[0]));
        for axis in &axes {
            if let Some(hidden) = cases.iter().flatten().find(|field| covers(&axis[0], field)) {
                return Err(Error::input(format!("the sweep of `{}` would overwrite this", axis[0].name))
                    .at(&hidden.place)
                    .help("set it in `cases` or in `sweep`, not in both"));
            }
        }
        let cells = axes.iter().fold(cases.len(), |cells, axis| cells.saturating_mul(axis.len()));
        if cells > MOST_CELLS {
            let error = sweep
                .as_ref()
                .unwrap_or(&base)
                .error(format!("this makes more than the {MOST_CELLS} cells that a scenario may have"));
            return Err(error.help("a sweep runs every combination; list the ones that you want under `cases`"));
        }
        Ok(Grid { base, cases, sweep: axes, sets, labels, names, cells })
    }

    /// A cell's tree, and what sets it apart. Cases are outermost, and the last key of the sweep changes fastest.
    pub(crate) fn cell(&self, index: usize) -> Result<(Node, Map<String, Value>)> {
        let (mut rest, mut settings) = (index, Vec::new());
        for axis in self.sweep.iter().rev() {
            settings.push(&axis[rest % axis.len()]);
            rest /= axis.len();
        }
        settings.extend(self.cases[rest].iter().rev());
        settings.reverse();
        // A whole value goes in before its parts, or it would wipe them out.
        let mut edits = settings.clone();
        edits.sort_by_key(|setting| setting.name.matches('.').count());
        let mut tree = self.base.clone();
        edits.into_iter().chain(&self.sets).try_for_each(|setting| tree.set(setting))?;
        // Read back, because a later edit can change part of a value, or reach it by another path.
        let mut copy = tree.clone();
        let as_run = |setting: &Field| Ok((setting.name.clone(), copy.reach(setting)?.to_setting()));
        Ok((tree, settings.into_iter().map(as_run).collect::<Result<_>>()?))
    }
}

fn read_settings<'a>(node: &'a Node, example: &str) -> Result<&'a [Field]> {
    let Kind::Fields(_, fields) = &node.kind else {
        return Err(node.error("this is not a map from paths to values").help(format!("write it as {example}")));
    };
    let is_fixed =
        |path: &str| ["name", "cases", "sweep"].iter().any(|fixed| is_within(path, fixed)) || path == "policies";
    match fields.iter().find(|field| is_fixed(&field.name)) {
        Some(field) => Err(Error::input(format!("`{}` cannot differ between cells", field.name))
            .at(&field.place)
            .help("vary the model, the training or a policy's parameters")),
        None => Ok(fields),
    }
}

fn read_cases(node: &Node) -> Result<Vec<Vec<Field>>> {
    let Kind::List(cases) = &node.kind else {
        return Err(node
            .error("`cases` is not a list")
            .help("write it as [{\"model.slot\": \"1h\"}, {\"model.slot\": \"2h\"}]"));
    };
    cases.iter().map(|case| read_settings(case, "{\"model.slot\": \"1h\"}").map(<[Field]>::to_vec)).collect()
}

fn read_sweep(node: &Node) -> Result<Vec<Vec<Field>>> {
    let axis = |key: &Field| match &key.value.kind {
        Kind::List(values) if !values.is_empty() => Ok(values
            .iter()
            .map(|value| Field { name: key.name.clone(), place: key.place.clone(), value: value.clone() })
            .collect()),
        _ => Err(key
            .value
            .error(format!("`{}` has no list of values to sweep", key.name))
            .help("list at least one, in square brackets")),
    };
    read_settings(node, "{\"model.slot\": [\"1h\", \"2h\"]}")?.iter().map(axis).collect()
}
