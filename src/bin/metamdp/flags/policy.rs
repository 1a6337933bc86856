//! `--policy`: the policies that commands know by name.
