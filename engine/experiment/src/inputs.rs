//! The copy of an experiment's inputs in its results folder, from which anyone can do it again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::TempDir;

use crate::document::read_text;
use crate::files::{digest, digest_file};
use crate::mirror::from_root;
use crate::{Error, Experiment, Mirror, Request, Result};

pub(crate) const INPUTS: &str = "inputs";
const INDEX: &str = "index.json";
const FILES: &str = "files";
const FORMAT: u32 = 1;
/// Of all the files together, smallest first.
const MOST_BYTES_COPIED: u64 = 64 << 20;

/// `inputs/index.json`. Its paths have `/` between their names on every system.
#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    /// Equal for inputs that give equal results, however they are written and wherever they lie.
    identity: String,
    /// The request, as it was made.
    working_folder: String,
    scenario: String,
    set: Vec<String>,
    policy: Vec<String>,
    /// The folder that `files/` stands for.
    base: String,
    /// The digests of the files but the scenario, by their paths in `files/`.
    files: BTreeMap<String, String>,
}

pub struct Inputs {
    index: Index,
    text: String,
    /// Where each of the index's files is now.
    sources: BTreeMap<String, PathBuf>,
    folder: PathBuf,
}

impl Inputs {
    pub(crate) fn of(experiment: &Experiment) -> Inputs {
        let request = &experiment.request;
        let mirror = request.mirror.clone().unwrap_or_else(|| {
            let working_folder = std::env::current_dir().unwrap_or_default();
            let paths = experiment.files.keys().chain([&request.path]);
            let base = shared_folder(paths.map(|path| from_root(&working_folder.join(path))));
            Mirror { root: PathBuf::new(), base, working_folder }
        });
        let name = |found: &PathBuf| match request.mirror {
            Some(_) => portable(found.strip_prefix(&mirror.root).unwrap_or(found)),
            None => portable(&mirror.place(found)),
        };
        let rooted = |path: &Path| format!("/{}", portable(&from_root(path)));
        let index = Index {
            format: FORMAT,
            identity: digest(json!([experiment.resolved(), experiment.plugin_builds()]).to_string().as_bytes()),
            working_folder: rooted(&mirror.working_folder),
            scenario: if request.path.has_root() { rooted(&request.path) } else { portable(&request.path) },
            set: request.sets.iter().map(|(_, setting)| setting.clone()).collect(),
            policy: request.policies.clone(),
            base: rooted(&mirror.base),
            files: experiment.files.iter().map(|(found, digest)| (name(found), digest.clone())).collect(),
        };
        let sources = experiment.files.keys().map(|found| (name(found), found.clone())).collect();
        Inputs { index, text: request.text.clone(), sources, folder: PathBuf::new() }
    }

    /// Those that a results folder holds.
    pub fn read(results: &Path) -> Result<Inputs> {
        let folder = results.join(INPUTS);
        let index = Index::read(&folder)?;
        let text = read_text(&index.mirror(&folder).place(index.scenario.as_ref()))?;
        let sources = index.files.keys().map(|name| (name.clone(), copy_in(&folder, name))).collect();
        Ok(Inputs { index, text, sources, folder })
    }

    /// Asks for the same experiment, on the copies.
    pub fn request(&self) -> Request {
        Request {
            path: self.index.scenario.clone().into(),
            text: self.text.clone(),
            sets: self.index.set.iter().map(|setting| ("--set".into(), setting.clone())).collect(),
            policies: self.index.policy.clone(),
            mirror: Some(self.index.mirror(&self.folder)),
            bundled: None,
        }
    }

    /// A warning for each copy that is missing or has changed.
    pub fn doubts(&self) -> Vec<String> {
        let doubt = |(name, wanted): (&String, &String)| {
            let (copy, original) = (self.sources[name].display(), Path::new(&self.index.base).join(name));
            match digest_file(&self.sources[name]) {
                Ok(found) if found == *wanted => None,
                Ok(_) => Some(format!("{copy} is not the file that the results came from, whose SHA-256 is {wanted}")),
                Err(_) => Some(format!(
                    "{copy} is missing, as files beyond {} MiB are; copy or link {} there",
                    MOST_BYTES_COPIED >> 20,
                    original.display()
                )),
            }
        };
        self.index.files.iter().filter_map(doubt).collect()
    }

    /// Copies them into a new folder beside `place`, unless they are at `place` already. `left_out` gets a note on
    /// whatever is not copied.
    pub(crate) fn stage(&self, place: &Path, left_out: &mut Vec<String>) -> Result<Option<TempDir>> {
        match Index::read(place) {
            Ok(index) if index.identity == self.index.identity => return Ok(None),
            Err(_) if place.exists() => {
                let place = place.display();
                left_out
                    .push(format!("{place} is not this cirrosim's, so no inputs are kept for `cirrosim reproduce`"));
                return Ok(None);
            }
            _ => {}
        }
        let failed = |cause| Error::writing(place, &cause);
        let staged =
            tempfile::Builder::new().prefix(".partial").tempdir_in(place.with_file_name(".")).map_err(failed)?;
        let with_folder = |path: PathBuf| path.parent().map_or(Ok(()), fs::create_dir_all).map(|()| path);
        let scenario = self.index.mirror(staged.path()).place(self.index.scenario.as_ref());
        with_folder(scenario).and_then(|path| fs::write(path, &self.text)).map_err(failed)?;

        let mut files: Vec<_> = self.sources.iter().map(|(name, source)| (size(source), name, source)).collect();
        files.sort();
        let mut copied: u64 = 0;
        for (size, name, source) in files {
            let copy = with_folder(copy_in(staged.path(), name)).map_err(failed)?;
            let is_right = |path: &Path| digest_file(path).is_ok_and(|found| found == self.index.files[name]);
            copied = copied.saturating_add(size);
            let cause = if copied > MOST_BYTES_COPIED {
                format!("is beyond the {} MiB of inputs that are kept", MOST_BYTES_COPIED >> 20)
            } else if is_right(&copy_in(place, name)) && fs::hard_link(copy_in(place, name), &copy).is_ok() {
                // The older copy is about to move aside, and the two can share their space.
                continue;
            } else if is_right(source) {
                fs::copy(source, &copy).map_err(failed)?;
                continue;
            } else {
                "has changed or gone since the runs, and is not kept".into()
            };
            left_out.push(format!("{} {cause}; `cirrosim reproduce` will ask for it", source.display()));
        }
        fs::write(staged.path().join(INDEX), format!("{:#}\n", json!(self.index))).map_err(failed)?;
        Ok(Some(staged))
    }
}

impl Index {
    fn read(folder: &Path) -> Result<Index> {
        let path = folder.join(INDEX);
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::input(format!("cannot read {}: {cause}", path.display()))
                .help("name a folder that `cirrosim run --out` wrote, with all that is in it")
        };
        let bytes = fs::read(&path).map_err(|cause| unusable(&cause))?;
        let content: serde_json::Value = serde_json::from_slice(&bytes).map_err(|cause| unusable(&cause))?;
        if content["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(unusable(&"it is of a later format").help("upgrade cirrosim"));
        }
        serde_json::from_value(content).map_err(|cause| unusable(&cause))
    }

    fn mirror(&self, folder: &Path) -> Mirror {
        let (base, working_folder) = (from_root(self.base.as_ref()), self.working_folder.clone().into());
        Mirror { root: folder.join(FILES), base, working_folder }
    }
}

fn copy_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(FILES).join(from_root(name.as_ref()))
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The deepest folder that holds all these files.
fn shared_folder(files: impl Iterator<Item = PathBuf>) -> PathBuf {
    let folders = files.map(|file| file.parent().map(PathBuf::from).unwrap_or_default());
    folders
        .reduce(|a, b| a.iter().zip(&b).take_while(|(a, b)| a == b).map(|(name, _)| name).collect())
        .unwrap_or_default()
}
