fn main() -> std::process::ExitCode {
    restab::cli::run(std::env::args_os(), Vec::new()).into()
}
