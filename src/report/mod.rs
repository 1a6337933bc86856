//! Models beside people: behavioural [`Measure`]s as tables, [`Figure`]s of them, and the HTML [`Report`].

mod measure;
mod page;
mod plot;
mod policy_map;
mod regression;
mod study;
mod subjects;

pub use measure::Measure;
pub use page::Report;
pub use plot::{Figure, Panel, Series};
pub use study::Study;
