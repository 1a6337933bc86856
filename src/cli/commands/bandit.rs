//! `metamdp bandit`.

use crate::{
    cli::{
        context::Context,
        flags::forgetting::{Layers, PriorFlags, as_flags, layers_and_retention},
    },
    error::Result,
    files::{Cell, Guard, Table},
    learning::{ActionRule, Bandit, Filter, FilterSettings, Forgetting, Regret},
    models::NormalInverseGamma,
    observer::Progress,
    report::{Figure, Panel, Series},
};
use clap::ValueEnum;
use serde_json::{Value, json};
use std::path::PathBuf;

/// Compare the regret of VPI, greedy and Thompson agents on stationary and switching bandits
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp bandit --means=-1,0,1 --retention 0.95 --layers 2 --out regret")]
pub struct Flags {
    /// The arms' mean rewards, for 2 to 1,000 arms
    #[arg(long, value_name = "A,B,..", default_value = "-1,0,1", value_delimiter = ',', allow_hyphen_values = true)]
    means: Vec<f64>,
    /// The standard deviation of a reward
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    sigma: f64,
    /// The pulls in a run
    #[arg(long, value_name = "N", default_value_t = 1000)]
    steps: usize,
    /// In the switching bandit, each arm takes the next arm's mean after every so many steps
    #[arg(long, value_name = "N", default_value_t = 200)]
    switch_every: usize,
    /// The runs of each agent on each bandit, up to a million
    #[arg(long, value_name = "N", default_value_t = 100)]
    runs: usize,
    /// How agents choose an arm
    #[arg(long, value_name = "NAME,..", default_value = "greedy,thompson,vpi", value_delimiter = ',')]
    rule: Vec<RuleName>,
    /// Agents that keep this fixed share of the past at each step [default, without --layers: 1,0.95]
    #[arg(long, value_name = "W,..", value_delimiter = ',')]
    retention: Vec<f64>,
    /// Agents that learn how much to keep, with so many layers [default, without --retention: 1,2]
    #[arg(long, value_name = "N,..", value_delimiter = ',')]
    layers: Vec<Layers>,
    /// Save regret.csv, and regret over time as curves.svg and curves.csv, in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    priors: PriorFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum RuleName {
    /// The highest mean
    Greedy,
    /// The highest of one draw from each belief
    Thompson,
    /// The highest mean plus value of perfect information
    Vpi,
    /// As vpi, allowing for uncertainty about how much to forget
    VolatilityVpi,
}

const BANDITS: [&str; 2] = ["stationary", "switching"];

/// An agent, and its regret on each of [`BANDITS`].
struct Agent {
    forgetting: Forgetting,
    rule: ActionRule,
    regrets: [Regret; 2],
}

impl Flags {
    fn forgetting(&self) -> Vec<Forgetting> {
        if self.retention.is_empty() && self.layers.is_empty() {
            return vec![Forgetting::NONE, Forgetting::Fixed(0.95), Forgetting::OneLayer, Forgetting::TwoLayers];
        }
        let fixed = self.retention.iter().copied().map(Forgetting::Fixed);
        fixed.chain(self.layers.iter().copied().map(Forgetting::from)).collect()
    }

    fn rules(&self) -> impl Iterator<Item = ActionRule> {
        self.rule.iter().map(|name| match name {
            RuleName::Greedy => ActionRule::Greedy,
            RuleName::Thompson => ActionRule::Thompson,
            RuleName::Vpi => ActionRule::Vpi,
            RuleName::VolatilityVpi => ActionRule::VolatilityVpi,
        })
    }

    /// The agents, and the prior that they share.
    fn play(&self, seed: u64) -> Result<(Vec<Agent>, NormalInverseGamma)> {
        let stationary = Bandit::new(&self.means, self.steps)?;
        let switching = stationary.clone().switch_every(self.switch_every)?;
        let (kinds, prior) = (self.forgetting(), self.priors.open().for_arms(&self.means, self.sigma)?);
        // A fault in the last agent should not cost the runs of the others.
        kinds.iter().try_for_each(|&forgetting| Filter::new(self.priors.settings(forgetting)?).map(drop))?;

        let progress = Progress::start("Playing", (kinds.len() * self.rule.len()) as u64);
        let agents = kinds.iter().flat_map(|&forgetting| self.rules().map(move |rule| (forgetting, rule)));
        let play = |(forgetting, rule)| {
            let settings = FilterSettings { prior, ..self.priors.settings(forgetting)? };
            let regret = |bandit: &Bandit| bandit.regret(rule, settings, self.sigma, self.runs, seed);
            Ok(Agent { forgetting, rule, regrets: [regret(&stationary)?, regret(&switching)?] })
        };
        Ok((agents.map(play).map(|agent| progress.advance(1).and(agent)).collect::<Result<_>>()?, prior))
    }
}

pub fn outputs(flags: &Flags) -> Guard {
    flags.out.iter().fold(Guard::new(), |guard, out| guard.folder(out, ["regret.csv", "curves.svg", "curves.csv"]))
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (agents, prior) = flags.play(context.seed())?;
    let mut table = Table::new(["forgetting", "rule", BANDITS[0], "median", BANDITS[1], "median"]);
    for Agent { forgetting, rule, regrets } in &agents {
        let figures = regrets.iter().flat_map(|regret| [regret.total.into(), regret.median.into()]);
        table.push([forgetting.to_string(), rule.to_string()].map(Cell::from).into_iter().chain(figures));
    }
    let json = json!({
        "means": flags.means,
        "sigma": flags.sigma,
        "steps": flags.steps,
        "switch_every": flags.switch_every,
        "runs": flags.runs,
        "priors": flags.priors.json(prior),
        "agents": agents.iter().map(agent_json).collect::<Vec<_>>(),
    });
    let title = format!("Regret in {} steps, over {} runs", flags.steps, flags.runs);
    // Shown even if saving failed, so that the runs are not lost.
    let saved = flags.out.as_ref().map_or(Ok(()), |folder| {
        csv(&agents).save_csv(folder.join("regret.csv"))?;
        figure(&agents, flags.rule.len()).save(folder, "curves")
    });
    saved.and(context.show(json, format_args!("{title}\n\n{table}\nprior: {}", as_flags(prior))))
}

fn agent_json(Agent { forgetting, rule, regrets }: &Agent) -> Value {
    let (layers, retention) = layers_and_retention(*forgetting);
    let mut json = json!({ "rule": rule.to_string(), "layers": layers, "retention": retention });
    for (bandit, regret) in BANDITS.into_iter().zip(regrets) {
        json[bandit] = json!({ "regret": regret.total, "median": regret.median });
    }
    json
}

fn csv(agents: &[Agent]) -> Table {
    let mut table = Table::new(["bandit", "rule", "layers", "retention", "regret", "se", "median"]);
    for Agent { forgetting, rule, regrets } in agents {
        let (layers, retention) = layers_and_retention(*forgetting);
        for (bandit, Regret { total, median, .. }) in BANDITS.into_iter().zip(regrets) {
            let agent = [bandit.into(), rule.to_string().into(), layers.into(), retention.into()];
            table.push(agent.into_iter().chain([total.mean, total.se, *median].map(Cell::from)));
        }
    }
    table
}

/// A row of panels for each bandit, on one scale, and a column for each kind of forgetting.
fn figure(agents: &[Agent], rules: usize) -> Figure {
    let panel = |bandit: usize, group: &[Agent]| {
        let totals = agents.iter().map(|agent| agent.regrets[bandit].total);
        let forgetting = match group[0].forgetting {
            Forgetting::NONE => "no forgetting".into(),
            other => other.to_string(),
        };
        let axes = Panel::new(format!("{}, {forgetting}", BANDITS[bandit]), "Step", "Regret so far")
            .y_including(totals.map(|total| total.mean + total.se).chain([0.0]));
        group.iter().fold(axes, |panel, agent| {
            let curve = agent.regrets[bandit].curve.iter();
            let band = curve.map(|&(step, at)| (step as f64, at.mean, at.mean - at.se, at.mean + at.se));
            panel.with(Series::band(agent.rule.to_string(), band))
        })
    };
    let panels = (0..BANDITS.len()).flat_map(|bandit| agents.chunks(rules).map(move |group| panel(bandit, group)));
    Figure::new("Mean regret ± 1 standard error", panels).columns((agents.len() / rules).max(2))
}
