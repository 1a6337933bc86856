//! Choices that do not follow the ratings.

use super::{
    Finding,
    tally::{Division, Tallies, Tally},
};
use crate::{
    data::{
        DoubtKind, Mapping,
        read::warnings::Share,
        sheet::{excerpt, header::key},
    },
    trial::Dataset,
};
use statrs::function::factorial::ln_binomial;

pub fn against_ratings(dataset: &Dataset, tallies: &Tallies, mapping: &Mapping) -> Option<Finding> {
    let share = |tally: &Tally| Share::new(tally.chose_best, tally.with_best, dataset.items());
    let describe = |tally: &Tally| match share(tally) {
        Some(share) => share.describe("best-rated item"),
        None => format!("a worse item is chosen in {} of {} trials", tally.worse, tally.trials),
    };
    let reversed = tallies.divisions.iter().find_map(|division| Some((division, reversed_part(division)?)));
    if let Some((division, (value, tally))) = reversed {
        let evidence = format!("{}{}", division.describe(value), describe(tally));
        let (column, value) = (excerpt(division.column), excerpt(value));
        let cure = format!(
            "if the worse item was the one to choose there, give `goal` 'worst:{column}={value}', and otherwise check \
             its choice codes or leave it out with `keep` '{column}!={value}'"
        );
        return Some(Finding::new(DoubtKind::Goal, true, evidence, cure));
    }

    let all = &tallies.all;
    if is_reversed(all, 0.01) {
        let goal = match mapping.rating_range {
            Some(_) => "`goal` has mirrored the ratings, which those of a saved copy are already",
            None => "if the worse item was the one to choose, give `goal` worst",
        };
        return Some(Finding::new(
            DoubtKind::Goal,
            true,
            describe(all),
            format!("{goal}; otherwise check `choice_codes`"),
        ));
    }
    // Unrelated choices land just above chance half of the time. A few trials cannot tell that from skill.
    let is_clear = all.with_best >= 100;
    let is_at_chance = share(all)?.standard_errors_above_chance() <= if is_clear { 2.0 } else { 0.0 };
    let cure = "check `choice_codes`, that the ratings are values, higher for better items, and whether some trials \
                need `goal` worst:COLUMN=VALUE";
    is_at_chance.then(|| Finding::new(DoubtKind::Choices, is_clear, describe(all), cure))
}

/// Whether the worse items win beyond chance, at this `level`, and too often to be a mere lean to one side.
fn is_reversed(tally: &Tally, level: f64) -> bool {
    2 * tally.worse >= 3 * tally.better && so_few(tally.better, tally.worse, 0.5) < level
}

/// The part in which the worse items win, while the better ones win in the rest.
fn reversed_part<'d, 'a>(division: &'d Division<'a>) -> Option<&'d (&'a str, Tally)> {
    let tries = division.parts.len() as f64;
    let mut sound = Tally::default();
    division.parts.iter().filter(|(_, part)| part.better >= part.worse).for_each(|(_, part)| sound.add(part));
    if so_few(sound.worse, sound.better, 0.5) > 0.05 {
        return None;
    }
    let usual = (sound.better + 1) as f64 / (sound.better + sound.worse + 2) as f64;
    // Among many subjects a few choose at random, and must not pass for reversed.
    let level = if division.condition.is_some() { 0.05 } else { 0.01 };
    division.parts.iter().find(|(_, part)| {
        is_reversed(part, level / tries)
            && so_few(part.better, part.worse, usual) * tries < 1e-3
            && !(division.condition.is_some() && records_errors(division.column, part, &sound))
    })
}

/// Whether a column such as `correct` follows from the choice. Errors gather in hard trials, which a goal does not.
fn records_errors(column: &str, part: &Tally, rest: &Tally) -> bool {
    const OUTCOMES: &str = "chos corr acc err best consist optimal hit success mistake reward outcome payoff score \
                            points feedback regret";
    let (own, usual, name) = (part.spread.estimate(), rest.spread.estimate(), key(column));
    (own.mean < usual.mean && own.standard_errors_from(usual) > 3.0)
        || (part.chose_best == 0 && OUTCOMES.split_whitespace().any(|word| name.contains(word)))
}

/// The chance of no more than `successes` beside so many `failures`, at a `rate` of success; 1 if they are not few.
fn so_few(successes: usize, failures: usize, rate: f64) -> f64 {
    let (few, many) = (successes as f64, failures as f64);
    if few >= rate * (few + many) {
        return 1.0;
    }
    let ways = ln_binomial((successes + failures) as u64, successes as u64);
    let exactly = (ways + few * rate.ln() + many * (1.0 - rate).ln()).exp();
    let one_fewer = |chance: &mut f64, step: usize| {
        *chance *= (few - step as f64) / (many + step as f64 + 1.0) * (1.0 - rate) / rate;
        Some(*chance)
    };
    exactly + (0..successes).scan(exactly, one_fewer).take_while(|&chance| chance > 1e-30).sum::<f64>()
}
