fn main() -> std::process::ExitCode {
    orderlint::run(std::env::args_os())
}
