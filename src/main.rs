#[global_allocator]
static ALLOCATOR: restab::Allocator = restab::Allocator;

fn main() -> std::process::ExitCode {
    restab_cli::run(std::env::args_os(), Vec::new()).into()
}
