fn main() -> std::process::ExitCode {
    readygate::command::main()
}
