fn main() -> std::process::ExitCode {
    readygate::net::nss::use_no_modules();
    readygate::command::main()
}
