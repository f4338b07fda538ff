//! A copy of another machine's files, in which that machine's paths still lead to them.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mirror {
    /// The folder here that stands for the root of the other machine's files.
    pub root: PathBuf,
    /// Where relative paths start on the other machine.
    pub working_folder: PathBuf,
}

impl Mirror {
    /// Where the copy of a file belongs. It is always under the root.
    pub fn place(&self, path: &Path) -> PathBuf {
        let mut inside = PathBuf::new();
        for component in self.working_folder.join(path).components() {
            match component {
                Component::Normal(name) => inside.push(name),
                Component::Prefix(drive) => {
                    inside.push(drive.as_os_str().to_string_lossy().replace([':', '\\', '?', '.'], "_"))
                }
                Component::ParentDir => drop(inside.pop()),
                Component::RootDir | Component::CurDir => {}
            }
        }
        self.root.join(inside)
    }
}
