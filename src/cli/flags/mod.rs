//! Groups of flags that several commands take.

pub mod data;
pub mod division;
pub mod fitting;
pub mod forgetting;
pub mod model;
pub mod people;
pub mod policy;
pub mod search;
