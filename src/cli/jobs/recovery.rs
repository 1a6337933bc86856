//! Running a parameter recovery, and showing what it found.

use super::{Outcome, Work};
use crate::{
    error::Result,
    fit::{RecoveredDesign, Recovering},
    report::recovery_figure,
    workspace::{Shard, Workspace},
};
use serde_json::{Map, Value, json};
use std::path::Path;

/// A recovery, and the name of its figure.
impl Work for (Recovering<'_>, &str) {
    fn shared_tasks(&self) -> Result<usize> {
        Ok(self.0.shared_tasks())
    }

    fn tasks(&self, shard: Option<Shard>) -> Result<usize> {
        let shared = self.0.shared_tasks();
        Ok(self.0.truths() + shard.map_or(shared, |shard| shard.tasks(shared).count()))
    }

    fn is_finished(&self, workspace: &Workspace) -> bool {
        Recovering::is_finished(workspace)
    }

    fn run_shard(&self, workspace: &Workspace) -> Result<()> {
        self.0.run_shard(workspace)
    }

    fn finish(&self, workspace: &Workspace, out: &Path) -> Result<Outcome> {
        let (recovering, figure) = self;
        let recovery = recovering.run(workspace)?;
        recovery_figure(&recovery).save(out, figure)?;
        let json = json!({ "truths": recovering.truths(), "designs": recovery.designs.iter().map(design_json).collect::<Value>() });
        Ok(Outcome { json, text: format!("{}\nSaved in {}, with {figure}.svg", recovery.table(), out.display()) })
    }
}

fn design_json(design: &RecoveredDesign) -> Value {
    let parameters = design.parameters.iter().map(|one| {
        (one.parameter.name.clone(), json!({ "correlation": one.correlation, "bias": one.bias, "rmse": one.rmse }))
    });
    json!({ "name": design.name, "trials": design.trials, "parameters": parameters.collect::<Map<_, _>>() })
}
