//! Loading plugins, and the stability of the ABI.

use std::ops::ControlFlow;

use cirrosim_experiment::{Catalog, Experiment, Options, Request, execute};

use crate::common::{ROOT, SPOT, Sandbox, column};

#[test]
fn the_bundled_policies_come_from_a_library_and_the_linked_copy_gives_the_same_results() {
    let sandbox = Sandbox::new();
    sandbox.run("policies").ends_with(0).prints(&[
        &format!("cirrosim_bundled{}", std::env::consts::DLL_SUFFIX),
        "q-learning",
        "alpha",
    ]);
    // An installed program may find another build's library where its own was.
    let mut runtime = cirrosim::runtime(Vec::new());
    runtime.bundled.library = runtime.bundled.library.map(|(path, _)| (path, "another digest"));
    for model in ["spot", "cluster"] {
        let path = format!("{ROOT}/plugins/templates/scenarios/{model}.ron");
        let request = Request {
            sets: vec![(String::new(), "replications=1".into())],
            ..Request::open(path.as_ref(), &runtime.bundled).unwrap()
        };
        let experiment = Experiment::new(request, Catalog::in_process(&runtime)).unwrap();
        assert_eq!(experiment.catalog.bundled_from(), None);
        let linked = execute(&experiment, &Options { in_process: true, ..Options::default() }, None, |_| {
            ControlFlow::Continue(())
        })
        .unwrap();
        assert_eq!(linked.to_json(), sandbox.run(&format!("run '{path}' --replications 1 --json")).ends_with(0).stdout);
    }
}

#[test]
fn a_plugin_with_shorter_structs_than_the_hosts_runs_beside_the_bundled_ones() {
    let sandbox = Sandbox::with(SPOT);
    sandbox.build_c("tests/plugins/short.c", "short", &[]);
    let results = sandbox.json("run s.ron --policy short");
    assert_eq!(column(&results, "short", "/fingerprint"), column(&results, "on-demand", "/fingerprint"));
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_not_a_usable_plugin_is_bad_input() {
    let sandbox = Sandbox::with(SPOT);
    let faults = [
        ("-DNO_ENTRY", "does not export `cirrosim_entry`"),
        ("-DVERSION=99", "ABI version 99"),
        ("-DMODEL=\"edge\"", "for the edge model"),
        ("-DSIZE=0", "set it to the struct's sizeof"),
        ("-DDECIDE=NULL", "`decide` is NULL"),
        ("-DMISSING_SYMBOL", "defined_nowhere"),
        ("-DCRASH_ON_LOAD", "aborted (SIGABRT) as it was loaded"),
    ];
    for (flag, said) in faults {
        sandbox.build_c("tests/plugins/faulty.c", "faulty", &[flag]);
        sandbox.run("run s.ron --policy ./faulty").ends_with(2).says(&[said, "help: "]);
    }
    sandbox.run("run s.ron --policy ./s.ron").ends_with(2).says(&["cannot be loaded as a dynamic library"]);
}
