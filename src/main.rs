use std::process::ExitCode;

fn main() -> ExitCode {
    let program = std::env::current_exe().map_or("cirrosim".into(), Into::into);
    let runtime = cirrosim::runtime(vec![program]);
    cirrosim_cli::main(std::env::args_os(), &runtime).into()
}
