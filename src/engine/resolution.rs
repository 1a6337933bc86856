//! Which policies an engine that approximates the features can stand in for.

use crate::{item::Costs, mdp::BmpsWeights};

/// How finely an engine knows the value of computation.
#[derive(Clone, Copy)]
pub(super) struct Resolution {
    /// The smallest difference that it resolves.
    pub difference: f64,
    /// The least weight at which item VOI still shows.
    pub item_weight: f64,
}

impl Resolution {
    /// Whether `policy` ignores differences below this.
    pub fn serves(self, policy: &BmpsWeights, costs: Costs) -> bool {
        let shows = |difference: f64| difference >= self.difference;
        let [myopic, item, full] = policy.voi;
        // Full VOI can keep a policy sampling when every myopic VOI has vanished, yet those still pick the item.
        let picks_by_vanishing_values = myopic > 0.0 && full > 0.0 && item < self.item_weight;
        let picks_clearly = shows(costs.switch_cost()) || (costs.switch_cost() == 0.0 && !picks_by_vanishing_values);
        shows(1.0 / policy.beta) || (picks_clearly && shows(costs.sample_cost() + policy.cost))
    }
}
