//! Groups of flags that several commands take.

pub mod data;
pub mod forgetting;
pub mod model;
pub mod policy;
pub mod search;
