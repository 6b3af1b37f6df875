//! The `nerode` command.

fn main() -> std::process::ExitCode {
    nerode_cli::run(std::env::args_os()).into()
}
