//! Metalevel MDPs: what to look at or think about next, and when to stop and choose.
//!
//! A [`MetalevelMdp`] has [`Belief`]s, and [`Computation`]s that refine them at a cost. A [`Policy`] decides
//! which computation to take next, or to stop. Most models are a [`Selection`] among items, which takes only
//! an [`ItemBelief`].
//!
//! | To | Use |
//! |---|---|
//! | Find near-optimal policies | [`optimize()`], which gives [`Bmps`] policies; [`race`] for any candidates |
//! | Measure a policy | [`evaluate`], or one episode by [`rollout()`] |
//! | Solve a model exactly | [`exact`] |
//! | Solve, benchmark and draw a model by name | `catalogue`, with the features `laws` and `report` |
//! | Simulate choices and fixations | [`Agent`] and [`addm`], which are [`Simulator`]s |
//! | Score whole trials, and infer the beliefs along them | [`sequence`] |
//! | Explore by the value of information | [`learning`] |
//! | Property-test a model or a claim | `laws`, with the feature of that name |
//! | Read trials, and fit models to them | `data` and `fit`, with the feature `data` |
//! | Draw models beside people | `report`, with the feature of that name |
//! | Run whole jobs, or the command line, on models of your own | `job` and `cli` |
//!
//! Items are counted from 0. Every result is a function of its seed, whatever the number of threads.

mod error;
mod math;
pub mod observer;
mod parallel;
mod rng;

mod item;
mod mdp;
mod policy;
mod trial;

mod models;
mod policies;

mod engine;

pub mod exact;
#[cfg(feature = "laws")]
pub mod laws;
pub mod learning;
mod optimize;

mod behaviour;

#[cfg(feature = "data")]
mod files;

#[cfg(feature = "data")]
pub mod data;
#[cfg(feature = "data")]
mod workspace;

#[cfg(feature = "data")]
pub mod fit;
#[cfg(feature = "data")]
mod people;

#[cfg(feature = "report")]
pub mod report;

#[cfg(feature = "report")]
pub mod paper;

#[cfg(all(feature = "laws", feature = "report"))]
pub mod catalogue;
#[cfg(feature = "report")]
pub mod job;

#[cfg(feature = "cli")]
pub mod cli;

pub use behaviour::{Agent, ItemState, Tracer, addm, sequence};
pub use engine::{Batch, Evaluation, evaluate, evaluate_mixture, rollout, rollout_with};
pub use error::{Error, Result};
pub use item::{FiniteItem, ItemBelief, ItemRequest, ItemWorlds};
pub use math::normal::normal_loss;
pub use math::quadrature::expectation;
pub use math::stats::Estimate;
pub use mdp::{
    Action, Belief, Block, BlockRunner, BmpsWeights, Combination, Computation, Detail, Engine, Episode, Features,
    Finite, Job, Layout, MetalevelMdp, Offer, Part, Parts, Request, Voi, World, Worlds,
};
pub use models::*;
pub use optimize::{
    Finalist, Optimizer, PolicySearch, bmps_candidates, candidates_over, optimize, optimize_over, race, ucb,
};
pub use policies::*;
pub use policy::{ActionProbabilities, GREEDY, Policy};
pub use rng::SimRng;
pub use trial::{
    Dataset, Fixation, Gaze, MAX_ITEMS, RatingScale, ResponseTimes, Simulator, Subset, TimeOut, Trial, TrialSummary,
    simulate_like,
};

/// The manual's snippets are compiled. The tutorial's are parts of examples, which a test compares them with.
#[cfg(all(doctest, feature = "cli"))]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!(concat!("../", $path))]
            struct $name;
        )*};
    }

    pages! {
        Readme: "README.md",
        Addm: "docs/addm.md",
        AnyItem: "docs/any-item.md",
        Architecture: "docs/architecture.md",
        Cluster: "docs/cluster.md",
        Commands: "docs/commands.md",
        Data: "docs/data.md",
        Differences: "docs/differences.md",
        Engines: "docs/engines.md",
        Estimates: "docs/estimates.md",
        Files: "docs/files.md",
        Fitting: "docs/fitting.md",
        Gallery: "docs/gallery.md",
        Laws: "docs/laws.md",
        Learning: "docs/learning.md",
        Models: "docs/models.md",
        Performance: "docs/performance.md",
        Policies: "docs/policies.md",
        Python: "docs/python.md",
        Report: "docs/report.md",
        Rivals: "docs/rivals.md",
        Sequences: "docs/sequences.md",
    }
}
