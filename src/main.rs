use std::process::ExitCode;

fn main() -> ExitCode {
    if readygate::command::main() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
