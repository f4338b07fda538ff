//! The scenarios that come with the program.

use std::path::Path;

use crate::common::{ROOT, Sandbox};

fn files_in(folder: &Path, found: &mut Vec<String>, root: &Path) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files_in(&path, found, root);
        } else if path.extension().is_some_and(|extension| extension == "ron" || extension == "gz") {
            found.push(path.strip_prefix(root).unwrap().to_string_lossy().into_owned());
        }
    }
    found.sort();
}

#[test]
fn each_is_valid_by_name_from_any_folder_and_its_copy_is_the_same() {
    let sandbox = Sandbox::new();
    let listed = sandbox.run("scenarios").ends_with(0).prints(&["abundo/a ", "zhang/table-1 "]).stdout;
    for name in listed.lines().map(|line| line.split(' ').next().unwrap()) {
        sandbox.run(&format!("check {name}")).ends_with(0).prints(&[&format!("{name} is valid")]);
    }
    sandbox.run("scenarios --out copy").ends_with(0);
    let [shipped, copied] = [Path::new(ROOT).join("scenarios"), sandbox.path("copy")].map(|root| {
        let mut found = Vec::new();
        files_in(&root, &mut found, &root);
        found
    });
    assert_eq!(shipped, copied);
    let run = |scenario: &str| sandbox.json(&format!("run {scenario} --set model.jobs.0.count=50"));
    assert_eq!(run("spot"), run("copy/spot.ron"));
    sandbox.run("scenarios --out copy").ends_with(2).says(&["is there already"]);
}

#[test]
fn one_is_never_silently_taken_for_a_file_of_the_users() {
    let sandbox = Sandbox::new();
    sandbox.run("check spot.ron").ends_with(2).says(&["no file or bundled scenario `spot.ron`", "`cant-be-late`"]);
    sandbox.write("spot/notes.txt", "A folder of the same name is not in the way.");
    assert_eq!(sandbox.run("check spot").ends_with(0).stderr, "");
    sandbox.write("spot.ron", crate::common::SPOT);
    sandbox.run("check spot").ends_with(0).says(&["to run the different one here, write `spot.ron`"]);
    sandbox.write("mine.ron", crate::common::SPOT);
    sandbox.run("check mine").ends_with(2).says(&["did you mean `mine.ron`?"]);
    sandbox.write("cluster", crate::common::SPOT);
    sandbox.run("check cluster").ends_with(0).prints(&["the spot model"]);
}

#[test]
#[cfg(unix)]
fn what_is_unpacked_is_removed_again() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("scratch")).unwrap();
    let mut command = sandbox.command("run spot --set model.jobs.0.count=5");
    assert!(command.env("TMPDIR", sandbox.path("scratch")).output().unwrap().status.success());
    assert_eq!(std::fs::read_dir(sandbox.path("scratch")).unwrap().count(), 0);
}
