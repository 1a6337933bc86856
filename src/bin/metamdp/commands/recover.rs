//! `metamdp recover`.

use crate::context::Context;
use metamdp::{Error, Result};

/// Not built yet
#[derive(clap::Args)]
pub struct Flags {}

pub fn run(_: &Flags, _: &Context) -> Result<()> {
    Err(Error::Unsupported("recover is not built yet".into()))
}
