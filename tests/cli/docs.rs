//! The docs say what the product does.

use std::path::{Path, PathBuf};

use crate::common::{ROOT, Sandbox};

pub(crate) fn pages() -> Vec<(PathBuf, String)> {
    let files =
        [ROOT.to_string(), format!("{ROOT}/docs")].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let pages = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let printed = Sandbox::new().run("run spot").ends_with(0).stdout;
    let readme = std::fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    assert!(readme.contains(&format!("```text\n{printed}```")), "it prints:\n{printed}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "").trim().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target =
                std::fs::read_to_string(if file.is_empty() { page.clone() } else { page.with_file_name(file) });
            let has_heading = |text: String| {
                heading.is_empty() || text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.is_ok_and(has_heading) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
