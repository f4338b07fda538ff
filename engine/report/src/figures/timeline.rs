//! The job that best shows why the winner won.

use cirrosim_models::spot::Timeline;

use super::Figure;
use crate::ranking::Standing;
use crate::study::Study;
use crate::svg::Pen;
use crate::svg::timeline::{Lane, draw};
use crate::words::{counted, decimals_for, fixed};

fn timelines<'a>(standing: &Standing<'a>) -> &'a [Timeline] {
    standing.runs.first().and_then(|run| run.charts.as_ref()).map_or(&[], |charts| &charts.timelines)
}

fn timeline<'a>(standing: &Standing<'a>, job: u64) -> Option<&'a Timeline> {
    timelines(standing).iter().find(|timeline| timeline.job == job)
}

pub(crate) fn in_cell(study: &Study, cell: usize) -> Option<Figure> {
    let contest = &study.contests[cell];
    let leader = contest.standings.iter().find(|standing| !timelines(standing).is_empty())?;
    let jobs = timelines(leader);
    let among = format!("Of the last {} of the first replication", counted(jobs.len(), "job"));
    // The nearest rival against which one of these jobs shows a saving.
    let saving = contest.ranked().iter().filter(|rival| rival.place > leader.place).find_map(|rival| {
        let savings = jobs.iter().filter_map(|job| Some((timeline(rival, job.job)?.cost - job.cost, job)));
        let (saving, job) = savings.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (saving > job.cost * 1e-9).then_some((rival, saving, job))
    });
    let (job, mut caption) = match saving {
        _ if jobs.len() == 1 => (&jobs[0], "The last job of the first replication.".into()),
        Some((rival, saving, job)) => {
            let saving = fixed(saving, decimals_for([saving]).saturating_sub(1).max(2));
            let caption = format!(
                "{among}, the one on which `{}` saved most (${saving}) against `{}`, the best-ranked policy that it beat \
                 on any of them. It shows how they differ, and need not be typical.",
                leader.label, rival.label
            );
            (job, caption)
        }
        None => {
            let job = jobs.iter().max_by_key(|job| job.leases.len() + job.revocations.len())?;
            (job, format!("{among}, the one with the most launches and revocations under `{}`.", leader.label))
        }
    };

    let is_named = |standing: &Standing| {
        standing.label == leader.label || saving.is_some_and(|(rival, ..)| rival.label == standing.label)
    };
    let shown =
        contest.standings.iter().filter(|standing| is_named(standing) || study.pen(standing.label) != Pen::OTHER);
    let lanes: Vec<Lane> = shown
        .filter_map(|standing| {
            Some(Lane { label: standing.name(), pen: study.pen(standing.label), job: timeline(standing, job.job)? })
        })
        .collect();
    if lanes.iter().any(|lane| lane.job.release != job.release) {
        caption += " Each job starts when the one before it ends, so the policies met different prices.";
    }
    if contest.standings.len() > lanes.len() {
        caption += &format!(" {} left out.", counted(contest.standings.len() - lanes.len(), "policy"));
    }
    Some(Figure {
        name: "timeline".into(),
        title: format!("Job {} under each policy", job.job),
        caption,
        canvas: draw(&lanes),
    })
}
