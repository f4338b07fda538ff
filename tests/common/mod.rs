//! Runs the real program in a folder of its own.
#![allow(dead_code, unreachable_pub)] // Each test program uses its own part of this.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A small spot scenario on random prices.
pub const SPOT: &str = r#"(
    replications: 3,
    model: Spot(
        slot: "1h",
        on_demand_price: 0.175,
        price: Markov(prices: [0.03, 0.08, 0.5], transitions: [[0.8, 0.1, 0.1], [0.3, 0.5, 0.2], [0.2, 0.2, 0.6]]),
        auction: Sealed,
        checkpoint: Periodic(every: "2h", overhead: "15min"),
        jobs: [(work: "4h", deadline: "8h", count: 200)],
    ),
    policies: ["on-demand", "fixed-bid"],
)"#;

pub struct Sandbox(tempfile::TempDir);

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    /// With this text as `s.ron`.
    pub fn with(scenario: &str) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("s.ron", scenario);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `cirrosim` with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cirrosim"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs shell commands with `cirrosim` on the path, after the sandbox's own `bin`, and no registry in reach.
    pub fn shell(&self, script: &str) -> Finished {
        let ours = [self.path("bin"), Path::new(env!("CARGO_BIN_EXE_cirrosim")).parent().unwrap().into()];
        let others = std::env::var_os("PATH").unwrap_or_default();
        let path = ours.into_iter().chain(std::env::split_paths(&others));
        let mut sh = Command::new("sh");
        sh.args(["-ec", script]).current_dir(self.0.path()).env("PATH", std::env::join_paths(path).unwrap());
        sh.env("CARGO_NET_OFFLINE", "true").env_remove("CARGO_TARGET_DIR").output().unwrap().into()
    }

    /// The results of a command that must succeed; `--json` is added.
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).ends_with(0).json()
    }

    /// Builds a C file of the repository, against the header alone, into a plugin that `./NAME` finds.
    pub fn build_c(&self, source: &str, name: &str, flags: &[&str]) {
        let library = self.path(&format!("{name}{}", std::env::consts::DLL_SUFFIX));
        let mut cc = Command::new("cc");
        cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]).args(flags);
        cc.arg("-I")
            .arg(Path::new(ROOT).join("plugins/abi/include"))
            .arg(Path::new(ROOT).join(source))
            .arg("-o")
            .arg(library);
        Finished::from(cc.output().expect("the tests need a C compiler, `cc`")).ends_with(0);
    }
}

impl From<Output> for Finished {
    fn from(output: Output) -> Finished {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Finished { status: output.status.code(), stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    pub fn ends_with(self, status: i32) -> Finished {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard error holds each of these.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Finished {
        parts.iter().for_each(|part| assert!(self.stderr.contains(part), "no {part:?} in:\n{}", self.stderr));
        self
    }

    /// Standard output holds each of these.
    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> Finished {
        parts.iter().for_each(|part| assert!(self.stdout.contains(part), "no {part:?} in:\n{}", self.stdout));
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}

/// One key of each of a policy's runs, such as `/fingerprint` or `/metrics/cost_per_job`.
#[track_caller]
pub fn column(results: &Value, policy: &str, pointer: &str) -> Vec<Value> {
    let runs = results["runs"].as_array().unwrap().iter().filter(|run| run["policy"] == policy);
    let values: Vec<_> =
        runs.map(|run| run.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {run}")).clone()).collect();
    assert!(!values.is_empty(), "no run of {policy}");
    values
}

/// A metric of a policy's first run.
#[track_caller]
pub fn metric(results: &Value, policy: &str, name: &str) -> f64 {
    column(results, policy, &format!("/metrics/{name}"))[0].as_f64().unwrap()
}
