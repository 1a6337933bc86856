//! Tasks in which the worst item is the one to choose.

use crate::{
    data::{
        keep::{Filter, Test},
        sheet::{Header, quoted},
    },
    error::{Error, Result},
    trial::Trial,
};

/// The tests that a trial passes if its worst item was the one to choose; `None` if no trial's was.
pub struct Goal(Option<Vec<Test>>);

impl Goal {
    pub fn parse(text: Option<&str>) -> Result<Self> {
        match text.map(str::trim) {
            None | Some("best") => Ok(Self(None)),
            Some("worst") => Ok(Self(Some(Vec::new()))),
            Some(text) if let Some(test) = text.strip_prefix("worst:") => {
                Ok(Self(Some(vec![Test::parse("goal", test)?])))
            }
            Some(text) => {
                let problem = format!("must be best, worst or worst:COLUMN=VALUE, but is {}", quoted(text));
                Err(Error::parameter("goal", problem))
            }
        }
    }

    pub fn mirrors(&self) -> bool {
        self.0.is_some()
    }

    pub fn tests(&self) -> &[Test] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn filter(&self, header: &Header) -> Result<Option<Filter<'_>>> {
        for test in self.tests() {
            if !test.is_on_rows(&[header])? {
                return Err(Error::parameter("goal", "must test a column of the trials file"));
            }
        }
        self.0.as_deref().map(|tests| Filter::new(tests, header)).transpose()
    }
}

/// The lowest and highest rating of `trials`.
pub fn range<'a>(trials: impl Iterator<Item = &'a Trial>) -> [f64; 2] {
    let widen = |[lowest, highest]: [f64; 2], &rating: &f64| [lowest.min(rating), highest.max(rating)];
    trials.flat_map(Trial::ratings).fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// Turns the ratings over within their range. Negating them would reverse the bias that gaze gives.
pub fn mirror(trial: &mut Trial, [lowest, highest]: [f64; 2]) {
    // To 13 digits of the range, so that the mirror of 0.7 is the very number 0.3.
    let scale = 10f64.powi(13 - lowest.abs().max(highest.abs()).max(1e-100).log10().ceil() as i32);
    trial.ratings.iter_mut().for_each(|rating| *rating = ((lowest + highest - *rating) * scale).round() / scale + 0.0);
}
