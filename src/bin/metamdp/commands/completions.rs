//! `metamdp completions`.

use crate::context::{Context, print};
use metamdp::Result;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp completions bash > ~/.local/share/bash-completion/completions/metamdp")]
pub struct Flags {
    /// The shell
    #[arg(value_enum)]
    shell: clap_complete::Shell,
}

pub fn run(flags: &Flags, _: &Context) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut crate::grammar(), "metamdp", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}
