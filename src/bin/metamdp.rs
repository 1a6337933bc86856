//! The `metamdp` command.

fn main() -> std::process::ExitCode {
    metamdp::cli::main(metamdp::job::Registry::default())
}
