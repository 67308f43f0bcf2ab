//! The `weft` command.

fn main() -> std::process::ExitCode {
    weft::run_command_line()
}
