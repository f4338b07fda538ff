//! Lists the SDK's source files, so that a new Rust policy can carry its own copy and needs no registry.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name: &str| env::var(name).map_err(io::Error::other);
    let mut entries = Vec::new();
    for name in ["abi", "sdk"] {
        let root = variable(&format!("DEP_CIRROSIM_{}_ROOT", name.to_uppercase()))?;
        println!("cargo::rerun-if-changed={root}/src");
        list(&Path::new(&root).join("src"), &format!("cirrosim/{name}/src"), &mut entries)?;
    }
    entries.sort();
    fs::write(Path::new(&variable("OUT_DIR")?).join("sources.rs"), format!("&[{}]", entries.join(",\n")))
}

fn list(path: &Path, name: &str, entries: &mut Vec<String>) -> io::Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            list(&entry.path(), &format!("{name}/{}", entry.file_name().display()), entries)?;
        }
    } else if name.ends_with(".rs") {
        entries.push(format!("({name:?}, include_str!({path:?}))"));
    }
    Ok(())
}
