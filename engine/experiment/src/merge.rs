//! Putting shards together again. Missing, doubled and foreign ones are named.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::folder::{RESULTS, shard_files, unfinished};
use crate::{Error, Result, Results, Shard};

struct Part {
    path: PathBuf,
    results: Results,
    builds: BTreeMap<String, String>,
}

impl Part {
    fn read(path: PathBuf) -> Result<Part> {
        Results::read(&path).map(|(results, builds)| Part { path, results, builds })
    }

    fn shard(&self) -> Shard {
        self.results.shard.unwrap_or(Shard { index: 1, count: 1 })
    }

    /// Why the two are not shards of one experiment.
    fn differs_from(&self, other: &Part) -> Option<String> {
        let (mine, theirs) = (&self.results.scenario, &other.results.scenario);
        let cells = || mine.cells.iter().zip(&theirs.cells);
        let build = self
            .builds
            .keys()
            .chain(other.builds.keys())
            .find(|name| self.builds.get(*name) != other.builds.get(*name));
        if mine.policies != theirs.policies || cells().any(|(a, b)| a.policies != b.policies) {
            Some("its policies or their parameters differ".into())
        } else if cells().any(|(a, b)| a.seed != b.seed) {
            Some("its seed differs".into())
        } else if cells().any(|(a, b)| a.traces != b.traces) {
            Some("its traces differ".into())
        } else if mine != theirs {
            Some("its scenario differs".into())
        } else if self.shard().count != other.shard().count {
            Some(format!("it is one of {} parts, not of {}", self.shard().count, other.shard().count))
        } else {
            build.map(|name| format!("it was run with another build of {name}"))
        }
    }
}

/// The whole results in these folders or files.
pub fn merge(places: &[PathBuf]) -> Result<Results> {
    let mut parts = Vec::new();
    for place in places {
        parts.extend(parts_in(place, places.len() == 1)?);
    }
    // The odd one out is foreign, wherever it stands in the list.
    let mut groups: Vec<Vec<&Part>> = Vec::new();
    for part in &parts {
        match groups.iter_mut().find(|group| part.differs_from(group[0]).is_none()) {
            Some(group) => group.push(part),
            None => groups.push(vec![part]),
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let own = groups.first().ok_or_else(|| Error::input("there are no results to report").help("name a folder"))?;
    let mut faults: Vec<String> = Vec::new();
    for part in groups[1..].iter().flatten() {
        faults.extend(
            part.differs_from(own[0])
                .map(|why| format!("{} is foreign: beside {}, {why}", part.path.display(), own[0].path.display())),
        );
    }
    let count = own[0].shard().count;
    let mut holders = vec![Vec::new(); count as usize];
    own.iter().for_each(|part| holders[part.shard().index as usize - 1].push(part.path.display().to_string()));
    let mut missing = Vec::new();
    for (index, holders) in (1..).zip(&holders) {
        match holders.len() {
            0 => missing.push(format!("{index}/{count}")),
            1 => {}
            _ => faults.push(format!("shard {index}/{count} is doubled: it is in {}", holders.join(" and "))),
        }
    }
    if !missing.is_empty() {
        faults.push(format!("missing: shard {}", missing.join(", ")));
    }
    if !faults.is_empty() {
        let error = Error::input("these results do not make one whole experiment")
            .help("run each missing shard with `--shard I/N`, and leave out doubled and foreign ones");
        return Err(faults.into_iter().fold(error, Error::note));
    }

    let mut parts = parts.into_iter().map(|part| part.results);
    let first = parts.next().expect("a group holds a part");
    let Results { version, scenario, mut runs, .. } = match first.shard {
        Some(_) => first,
        None => return Ok(first),
    };
    runs.extend(parts.flat_map(|part| part.runs));
    runs.sort_by_cached_key(|run| scenario.place_of(run));
    let expected: usize = scenario.cells.iter().map(|cell| cell.replications as usize * scenario.policies.len()).sum();
    if runs.len() != expected || !runs.is_sorted_by(|a, b| scenario.place_of(a) < scenario.place_of(b)) {
        return Err(Error::input(format!("the shards do not hold each of the scenario's {expected} runs once"))
            .help("run the shards again"));
    }
    Ok(Results { version, ..Results::new(scenario, runs, None) })
}

fn parts_in(place: &Path, alone: bool) -> Result<Vec<Part>> {
    if !place.is_dir() {
        return Ok(vec![Part::read(place.into())?]);
    }
    let markers = unfinished(place);
    if !markers.is_empty() {
        let shard = |marker: &PathBuf| {
            let (index, count) = marker.file_name()?.to_str()?.split_once('-')?.1.split_once("-of-")?;
            Some(format!("missing: shard {index}/{count}"))
        };
        let error = Error::input(format!("the last run in {} did not finish, or is still going", place.display()))
            .help("repeat its command to do what is missing; to see older results, name their .json file");
        return Err(markers.iter().filter_map(shard).fold(error, Error::note));
    }
    let (shards, whole) =
        (shard_files(place).into_iter().map(Part::read).collect::<Result<Vec<_>>>()?, place.join(RESULTS));
    let Some(first) = shards.first() else {
        if whole.exists() {
            return Ok(vec![Part::read(whole)?]);
        }
        let help = "name a folder that `cirrosim run --out` wrote";
        return Err(Error::input(format!("{} holds no results", place.display())).help(help));
    };
    // Shards from several folders were merged into this one.
    if alone && shards.len() < first.shard().count as usize && whole.exists() {
        let whole = Part::read(whole)?;
        let holds = |shard: &Part| {
            let is_kept = |run: &crate::Run| {
                whole
                    .results
                    .runs_of(run.cell, &run.policy)
                    .iter()
                    .any(|kept| kept.replication == run.replication && kept.fingerprint == run.fingerprint)
            };
            shard.results.scenario == whole.results.scenario && shard.results.runs.iter().all(is_kept)
        };
        if shards.iter().all(holds) {
            return Ok(vec![whole]);
        }
    }
    Ok(shards)
}
