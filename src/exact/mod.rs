//! Exactly optimal policies, and exact evaluation.
