//! Special functions, quadrature and running statistics.

pub(crate) mod argmax;
pub(crate) mod atoms;
pub(crate) mod beta;
pub(crate) mod beta_table;
pub(crate) mod envelope;
pub(crate) mod expected_maximum;
#[cfg(feature = "data")]
pub(crate) mod minimize;
pub(crate) mod normal;
pub(crate) mod normal_maximum;
pub(crate) mod passage;
pub(crate) mod polygamma;
pub(crate) mod quadrature;
pub(crate) mod root;
pub(crate) mod stats;
pub(crate) mod student;
