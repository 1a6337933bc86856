//! The value of perfect information in learning.
