//! What a worker and its parent say to each other: one line of JSON a message.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cirrosim_host::PolicyInfo;
use serde::{Deserialize, Serialize};

use crate::{PluginInfo, Request, Run, RunId};

/// Starts each reply. A plugin shares the worker's standard output, and all that lacks the mark is the plugin's.
pub(super) const MARK: &[u8] = b"\x1ecirrosim\x1e";

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// Answered by [`Reply::Described`].
    Describe(PathBuf),
    /// Comes before the first run, and has no answer.
    Open { request: Request, plugins: BTreeMap<PathBuf, PluginInfo> },
    /// Answered by [`Reply::Started`] and [`Reply::Ended`], or by [`Reply::Refused`].
    Run(Task),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task {
    /// Among the runs that were asked for.
    pub(super) position: usize,
    pub(super) id: RunId,
    pub(super) key: String,
    pub(super) events: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Described(Result<Vec<PolicyInfo>, String>),
    /// The traces are read and the policy's code is about to run, so the timeout starts.
    Started,
    Ended(Box<Run>),
    Refused(String),
}

pub(super) fn line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
