//! `metamdp voi`.

use crate::{
    cli::context::Context,
    error::{Error, Result},
    item::ItemBelief,
    mdp::Voi,
    models::{Bernoulli, Correlated, Costs, Gaussian, NormalInverseGamma, Selection, Table},
    trial::MAX_ITEMS,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModelName {
    /// Gaussian values, and Gaussian samples of known noise
    Gaussian,
    /// Values from 0 to 1, and samples that are coin flips
    Bernoulli,
    /// Gaussian samples whose noise is unknown too
    NormalInverseGamma,
    /// Jointly Gaussian values, so that a sample of one item tells of the others
    CorrelatedGaussian,
    /// Items whose prior and likelihood are read from --table
    Table,
}

const MAX_BYTES: u64 = 100 << 20;
/// Room for the largest covariance. Parsing takes many times the memory of the text.
const MAX_LINE_BYTES: usize = 2 << 20;

/// The value of information in each belief of a file, as JSON Lines
#[derive(clap::Args)]
#[command(after_help = r#"Each line is a JSON object, with a list that has a number for each item under:
  gaussian              mean, precision, sigma
  bernoulli             alpha, beta
  normal-inverse-gamma  mean, kappa, alpha, beta
  correlated-gaussian   mean, sigma; and covariance, a list of rows
  table                 observations: for each item, a list of those so far, numbered from 0
One number in place of a list serves all items. Other fields are ignored.

Example:
  echo '{"mean": [0, -1], "precision": [1, 2], "sigma": 2.6}' | metamdp voi --model gaussian -"#)]
pub struct Flags {
    /// The beliefs, one a line of up to 2 MB, and 100 MB in all; - is standard input
    #[arg(value_name = "FILE.jsonl")]
    file: PathBuf,
    /// The family of beliefs
    #[arg(long, value_enum, default_value = "gaussian")]
    model: ModelName,
    /// For --model table, the JSON file of an item's values, prior and likelihood
    #[arg(long, value_name = "FILE", required_if_eq("model", "table"))]
    table: Option<PathBuf>,
    /// Also give `samples`, the value of N samples of each item, up to 100,000
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    samples: Option<u32>,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let source = if flags.file == Path::new("-") { Path::new("standard input") } else { &flags.file };
    if flags.table.is_some() && !matches!(flags.model, ModelName::Table) {
        return Err(Error::parameter("table", "serves only --model table; drop it, or choose that model"));
    }
    let table = flags.table.as_ref().map(Table::read).transpose()?;
    let bytes = read(&flags.file).map_err(|cause| Error::read(source, cause))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::TooLarge(format!("{} is beyond the limit of 100 MB; split it", source.display())));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let answer = |(number, line): (usize, &str)| {
        let answer = Fields::parse(line).and_then(|fields| fields.features(flags, table.as_ref()));
        answer.map_err(|cause| Error::Data(format!("{}, line {number}: {cause}", source.display())))
    };
    // Nothing is printed until every line is known to be sound, so that no script takes a part for the whole.
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let answers: Vec<String> = lines.map(answer).collect::<Result<_>>()?;
    if answers.is_empty() {
        return Err(Error::Data(format!("{} holds no belief; see `metamdp voi --help`", source.display())));
    }
    context.print(answers.join("\n"))
}

/// The file's bytes, up to one beyond the limit.
fn read(file: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// One line of the file.
struct Fields(Map<String, Value>);

impl Fields {
    fn parse(line: &str) -> Result<Self> {
        if line.len() > MAX_LINE_BYTES {
            return Err(Error::TooLarge("the line is beyond the limit of 2 MB; put one belief on each".into()));
        }
        serde_json::from_str(line).map(Self).map_err(|cause| {
            let cause = cause.to_string().replace("line 1 column", "column");
            Error::Data(format!("{cause}; each line must be one whole JSON object"))
        })
    }

    fn features(&self, flags: &Flags, table: Option<&Table>) -> Result<String> {
        let free = Costs::new(0.0, 0.0)?;
        match flags.model {
            ModelName::Gaussian => {
                let item = |[mean, precision, sigma]: [f64; 3]| Gaussian::new(mean, precision, sigma);
                Ok(features(&self.selection(["mean", "precision", "sigma"], item, free)?, flags))
            }
            ModelName::Bernoulli => {
                // Otherwise a Normal-Inverse-Gamma belief would pass for a Beta one.
                if self.0.contains_key("kappa") {
                    return Err(Error::parameter("kappa", "belongs to --model normal-inverse-gamma, not bernoulli"));
                }
                let item = |[alpha, beta]: [f64; 2]| Bernoulli::new(alpha, beta);
                Ok(features(&self.selection(["alpha", "beta"], item, free)?, flags))
            }
            ModelName::NormalInverseGamma => {
                let item = |[mean, kappa, alpha, beta]: [f64; 4]| NormalInverseGamma::new(mean, kappa, alpha, beta);
                Ok(features(&self.selection(["mean", "kappa", "alpha", "beta"], item, free)?, flags))
            }
            ModelName::Table => {
                let fault = || Error::parameter("observations", "must hold a list of whole numbers for each item");
                let lists = Vec::<Vec<usize>>::deserialize(self.get("observations")?).map_err(|_| fault())?;
                let items = table.into_iter().flat_map(|prior| lists.iter().map(|list| prior.after(list)));
                Ok(features(&Selection::new(items.take(MAX_ITEMS + 1).collect::<Result<_>>()?, free, 1)?, flags))
            }
            ModelName::CorrelatedGaussian => {
                let rows = self.get("covariance")?.as_array().filter(|rows| rows.iter().all(Value::is_array));
                let rows = rows.ok_or_else(|| Error::parameter("covariance", "must be a list of rows"))?;
                let rows: Vec<_> = rows.iter().map(|row| numbers("covariance", row)).collect::<Result<_>>()?;
                let [means, sigmas] = self.columns(["mean", "sigma"], rows.len())?;
                let mdp = Correlated::new(&means, &rows, 1.0, free, 1)?.with_item_sigmas(&sigmas)?;
                Ok(features(&mdp, flags))
            }
        }
    }

    fn get(&self, name: &str) -> Result<&Value> {
        self.0.get(name).ok_or_else(|| {
            let present: Vec<_> = self.0.keys().collect();
            Error::parameter(name, format!("is missing from {present:?}; check --model, and see `metamdp voi --help`"))
        })
    }

    /// The fields with these `names`, as long as the first list among them, or else as `items`.
    fn columns<const N: usize>(&self, names: [&str; N], items: usize) -> Result<[Vec<f64>; N]> {
        let first_list = names.iter().find_map(|&name| self.0.get(name)?.as_array());
        let items = first_list.map_or(items, Vec::len);
        let mut columns = [const { Vec::new() }; N];
        for (column, name) in columns.iter_mut().zip(names) {
            let field = self.get(name)?;
            *column = field.as_f64().map_or_else(|| numbers(name, field), |number| Ok(vec![number; items]))?;
            if column.len() != items {
                let problem = format!("must have a number for each of the {items} items, but has {}", column.len());
                return Err(Error::parameter(name, problem));
            }
        }
        Ok(columns)
    }

    fn selection<I: ItemBelief, const N: usize>(
        &self,
        names: [&str; N],
        item: impl Fn([f64; N]) -> Result<I>,
        costs: Costs,
    ) -> Result<Selection<I>> {
        let columns = self.columns(names, 1)?;
        let items = (0..columns[0].len()).map(|index| item(columns.each_ref().map(|column| column[index])));
        Selection::new(items.collect::<Result<_>>()?, costs, 1)
    }
}

fn numbers(name: &str, list: &Value) -> Result<Vec<f64>> {
    let fault = |found: &Value| Error::parameter(name, format!("must hold numbers, without quotes, but has {found}"));
    let entries = list.as_array().ok_or_else(|| fault(list))?;
    entries.iter().map(|entry| entry.as_f64().ok_or_else(|| fault(entry))).collect()
}

fn features<M: Voi>(mdp: &M, flags: &Flags) -> String {
    let belief = &mdp.initial_belief();
    let each = || mdp.computations(belief);
    let mut features = json!({
        "myopic": each().map(|computation| mdp.voi_myopic(belief, computation)).collect::<Value>(),
        "item": each().map(|computation| mdp.voi_item(belief, computation)).collect::<Value>(),
        "full": mdp.voi_full(belief),
    });
    if let Some(samples) = flags.samples {
        features["samples"] =
            each().map(|computation| mdp.voi_samples(belief, computation, samples as usize)).collect();
    }
    features.to_string()
}
