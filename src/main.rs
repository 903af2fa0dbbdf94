//! The `grundy` command.

fn main() -> std::process::ExitCode {
    grundy::run_command_line()
}
