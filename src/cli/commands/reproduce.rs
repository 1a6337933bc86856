//! `metamdp reproduce`: the figures of the paper's appendix.

use crate::{
    cli::{
        context::Context,
        flags::{data::DataFlags, division::DivisionFlags},
    },
    error::{Error, Result},
    files::Guard,
    fit::{FitSettings, ModelRequest},
    job::{self, Job},
    optimize::Optimizer,
    paper::{CostGrid, RECOVERED_MODEL, choice_biases, free_samples, recovery_data, recovery_settings},
    report,
};
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Figure {
    /// Parameter recovery in three designs
    A,
    /// The aDDM beside binary choices
    B,
    /// The aDDM beside trinary choices
    C,
    /// The value of the choice after each free sample
    D,
    /// BMPS beside the optimum in the Bernoulli model
    E,
}

/// Redraw a figure of the appendix of Callaway, Rangel & Griffiths (2021)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp reproduce e --quick --out figure-e")]
pub struct Flags {
    /// The figure; a, b and c use DATA, or else built-in simulated trials
    #[arg(value_enum, ignore_case = true)]
    figure: Figure,
    /// The folder for the figure's SVG and CSV files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A rougher figure, in seconds
    #[arg(long)]
    quick: bool,
    /// The Sobol points that figure a fits on, up to 65,536 [default: 1,024; 96 with --quick]
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    /// How figures a, d and e search for policies; ucb is the paper's way [default: race]
    #[arg(long, value_parser = ["race", "ucb"])]
    optimizer: Option<String>,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    division: DivisionFlags,
}

impl Flags {
    fn letter(&self) -> char {
        char::from(b'a' + self.figure as u8)
    }

    /// The folder for the work on a figure that is a job.
    fn folder(&self) -> PathBuf {
        job::figure_folder(&self.out, self.letter(), self.quick)
    }

    /// Saves the figure, and says so after `text`.
    fn save(&self, figure: &report::Figure, text: &str, context: &Context) -> Result<()> {
        let name = format!("figure-{}", self.letter());
        figure.save(&self.out, &name)?;
        let path = self.out.join(name).with_extension("svg");
        context.show(json!({ "figure": path }), format_args!("{text}Saved {}", path.display()))
    }

    /// Refuses each flag that the figure has no use for.
    fn check(&self) -> Result<()> {
        let uses = [
            ("points", self.points.is_some(), "a"),
            ("optimizer", self.optimizer.is_some(), "ade"),
            ("shard", self.division.shard.is_some(), "ae"),
            ("slurm", self.division.slurm, "ae"),
            ("DATA", self.data.is_given(), "abc"),
            ("trials", self.data.subset().is_some(), "abc"),
        ];
        match uses.into_iter().find(|&(_, is_given, letters)| is_given && !letters.contains(self.letter())) {
            Some((name, _, letters)) => {
                let letters = Vec::from_iter(letters.chars().map(String::from)).join(", ");
                Err(Error::parameter(name, format!("serves only these figures: {letters}; leave it out")))
            }
            None if self.data.is_given() => Ok(()),
            None => self.data.apply_to(&[]).map(drop),
        }
    }
}

pub fn outputs(flags: &Flags) -> Guard {
    match flags.figure {
        Figure::A | Figure::E => job::guard(&flags.folder()),
        _ => Guard::new().folder(&flags.out, ["svg", "csv"].map(|kind| format!("figure-{}.{kind}", flags.letter()))),
    }
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    flags.check()?;
    let options = flags.optimizer.iter().map(|name| ("optimizer".to_owned(), name.clone())).collect();
    let (request, quick) = (ModelRequest { options, ..ModelRequest::default() }, flags.quick);
    let optimizer: Optimizer = request.option("optimizer")?.unwrap_or_default();
    let (people, trials) = (flags.data.is_given().then(|| flags.data.read()).transpose()?, flags.data.subset());
    let job = match flags.figure {
        Figure::A => {
            let seed = context.seed_for(&flags.folder())?;
            let datasets = people.map_or_else(|| recovery_data(seed), Ok)?;
            let fit = trials.into_iter().fold(FitSettings::new(seed), FitSettings::trials);
            let model =
                context.registry.model(Some(RECOVERED_MODEL), &ModelRequest { datasets: &datasets, ..request })?;
            let settings = recovery_settings(&datasets, fit, flags.points, quick);
            Job::recovery(model, &datasets, settings, flags.data.condition_columns())?
                .as_figure_a()
                .read_from(flags.data.paths())
        }
        Figure::B | Figure::C => {
            let items = if flags.figure == Figure::B { 2 } else { 3 };
            return flags.save(
                &choice_biases(items, people, trials.unwrap_or_default(), quick, context.seed())?,
                "",
                context,
            );
        }
        Figure::D => {
            let (figure, text) = free_samples(optimizer, quick, context.seed())?;
            return flags.save(&figure, &text, context);
        }
        Figure::E => Job::figure_e(CostGrid { seed: context.seed_for(&flags.folder())?, quick, optimizer }),
    };
    context.show_outcome(&job.run(Some(&flags.folder()), &flags.division.division())?)
}
