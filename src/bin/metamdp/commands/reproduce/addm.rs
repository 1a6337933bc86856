//! A figure.

use super::Flags;
use crate::context::Context;
use metamdp::{Error, Result};

pub fn run(_items: usize, _: &Flags, _: &Context) -> Result<()> {
    Err(Error::Unsupported("this figure is not built yet".into()))
}
