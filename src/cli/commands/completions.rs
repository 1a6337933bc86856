//! `metamdp completions`.

use crate::{cli::context::Context, error::Result};

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp completions bash > ~/.local/share/bash-completion/completions/metamdp")]
pub struct Flags {
    /// The shell
    #[arg(value_enum)]
    shell: clap_complete::Shell,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut crate::cli::grammar(&context.registry), "metamdp", &mut script);
    context.print(String::from_utf8_lossy(&script).trim_end())
}
