//! Saved formats.
