//! Fitting models to trials.
