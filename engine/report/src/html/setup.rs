//! What was run and how it was measured, so that a reader can judge it and repeat it.

use serde_json::Value;

use super::markup::{Page, excerpt, marked, texts};
use crate::study::Study;
use crate::svg::escape;
use crate::words::{counted, fixed, setting};

const MOST_TRACES: usize = 20;
const MOST_FIELDS: usize = 100;

/// `spot model · 6 policies · 3 cells · 5 replications · 90 runs`.
pub(super) fn facts(study: &Study) -> String {
    let scenario = &study.results.scenario;
    let replications = || scenario.cells.iter().map(|cell| cell.replications as usize);
    let (least, most) = (replications().min().unwrap_or(0), replications().max().unwrap_or(0));
    let from = if least < most { format!("{} to ", fixed(least as f64, 0)) } else { String::new() };
    let cells = (scenario.cells.len() > 1).then(|| counted(scenario.cells.len(), "cell"));
    let facts =
        [format!("{} model", scenario.model), counted(scenario.policies.len(), "policy")].into_iter().chain(cells);
    let facts = facts.chain([from + &counted(most, "replication"), counted(study.results.runs.len(), "run")]);
    facts.collect::<Vec<_>>().join(" · ")
}

pub(super) fn write(page: &mut Page, study: &Study) {
    let (results, cells) = (study.results, &study.results.scenario.cells);
    page.heading(2, "Method");
    page.paragraph(
        "method",
        "A cell is one combination of settings. Within a cell and a replication, every policy meets the same outside \
         events. Intervals are 95% Student-t intervals over replications. A difference is taken within each \
         replication and then averaged, so two policies can differ clearly though their own intervals overlap. Each \
         interval stands alone: among many comparisons of equal policies, about one in twenty will look clear by \
         chance. A policy that sees the future is never ranked.",
    );
    let which = if cells.len() > 1 { " in cell 0" } else { "" };
    page.folded(&format!("Policies and their parameters{which}"), |page| {
        let rows = cells[0].policies.iter().map(|policy| {
            let params = policy.params.iter().filter(|(_, value)| !value.is_null());
            let params = params.map(|(name, value)| format!("{name} = {}", shortened(value)));
            let params = escape(&params.collect::<Vec<_>>().join(", "));
            vec![marked(study, &policy.label, &policy.label), escape(&policy.policy), params]
        });
        page.table(&[0, 1, 2], [texts(["Label", "Policy", "Parameters"])].into_iter().chain(rows));
    });
    page.folded(&format!("The model{which}, with every default filled in"), |page| {
        let mut fields = vec![["seed".to_string(), cells[0].seed.to_string()]];
        flatten("training", &cells[0].training, &mut fields);
        flatten("model", &cells[0].model, &mut fields);
        page.table(&[0, 1], [texts(["Field", "Value"])].into_iter().chain(fields.iter().take(MOST_FIELDS).map(texts)));
        if fields.len() > MOST_FIELDS {
            page.paragraph("note", "`results.json` has the rest.");
        }
    });
    let mut traces = Vec::new();
    for trace in cells.iter().flat_map(|cell| &cell.traces) {
        if traces.len() < MOST_TRACES && !traces.contains(&trace) {
            traces.push(trace);
        }
    }
    if !traces.is_empty() {
        let rows = traces.iter().map(|trace| texts([&trace.path, &trace.sha256]));
        let title = if traces.len() == MOST_TRACES { "The first files that were read" } else { "Files that were read" };
        page.folded(title, |page| page.table(&[0, 1], [texts(["File", "SHA-256"])].into_iter().chain(rows)));
    }
    let credit = format!(
        "Simulated with cirrosim {}. The numbers are in `results.json`, `runs.csv` and `summary.csv`, and the charts \
         in `charts/`.",
        results.version
    );
    page.paragraph("credit", &credit);
}

fn shortened(value: &Value) -> String {
    excerpt(&setting(value))
}

/// By the paths that `--set` takes. A variant such as `Periodic` is the value of its own path.
fn flatten(path: &str, value: &Value, fields: &mut Vec<[String; 2]>) {
    match value {
        Value::Null => {}
        Value::Object(members) => {
            for (name, member) in members {
                if members.len() > 1 || !name.starts_with(char::is_uppercase) {
                    flatten(&format!("{path}.{name}"), member, fields);
                } else if member.is_object() {
                    fields.push([path.into(), name.clone()]);
                    flatten(path, member, fields);
                } else {
                    fields.push([path.into(), format!("{name}({})", shortened(member))]);
                }
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.iter().enumerate().for_each(|(index, item)| flatten(&format!("{path}.{index}"), item, fields));
        }
        _ => fields.push([path.into(), shortened(value)]),
    }
}
