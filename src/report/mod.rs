//! Models beside people: behavioural [`Measure`]s as tables, [`Figure`]s of them, and the HTML [`Report`].

mod averages;
mod measure;
mod page;
mod plot;
mod policy_map;
mod posterior;
mod recovery;
mod regression;
mod study;
mod subjects;

pub use averages::summarise_repeats;
pub use measure::Measure;
pub use page::Report;
pub use plot::{Figure, Panel, Series};
pub use recovery::{power_figure, recovery_figure};
pub use study::Study;
