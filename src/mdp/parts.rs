//! Finite models that fall into independent parts, which can be solved at a far greater size.

/// One part of a model: an item, a city, a gamble, a branch of a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// Equal for parts that start alike, behave alike and cost the same.
    pub kind: usize,
    /// The cost of every computation on it.
    pub cost: f64,
    /// The further cost if the computation before was on another part.
    pub switch_cost: f64,
    /// The further cost if there was none before.
    pub opening_cost: f64,
}

/// How the parts' values make the stop value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combination {
    /// One part is chosen.
    Highest,
    /// Each part is decided on its own.
    Sum,
}

/// The parts of a model, and the rules that tie them together.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The parts, in order.
    pub parts: Vec<Part>,
    /// How their values make the stop value.
    pub combination: Combination,
    /// The most computations on all parts together, if they can run out before the parts' own do.
    pub limit: Option<usize>,
}

/// A [`Finite`](crate::Finite) model with beliefs `B`, computations `C` and keys `K`, in which a computation
/// changes one part, and its outcomes depend on that part alone.
///
/// The solver then explores one part of each kind, merges its states that have the same future, and forgets a
/// part once it can no longer be the best. A model says that it qualifies by [`parts`](crate::Finite::parts).
pub trait Parts<B, C, K> {
    /// The number of parts.
    fn count(&self) -> usize;

    /// The parts and their rules.
    fn layout(&self) -> Layout;

    /// The part that `computation` changes.
    fn part_of(&self, computation: C) -> usize;

    /// Equal only if parts of one kind have had as many computations and behave identically.
    fn part_key(&self, belief: &B, part: usize) -> K;

    /// What `part` is expected to be worth on stopping.
    fn part_value(&self, belief: &B, part: usize) -> f64;

    /// The part of the last computation; needed only where switches cost.
    fn focus(&self, _belief: &B) -> Option<usize> {
        None
    }
}
