//! The user's options for `sbatch`, less those that would break a job.

use crate::error::{Error, Result};
use std::ffi::OsString;

#[derive(Default)]
pub(super) struct Options {
    /// What every job of this submission gets.
    pub common: Vec<OsString>,
    /// The most shards that may run at once.
    pub throttle: Option<u32>,
    /// The options as given, less those that only say when to start, or to wait.
    pub for_later_rounds: Vec<OsString>,
}

/// The options that need care: the long name, the shortest start of it that sbatch takes, and the short name.
const ARRAY: [&str; 3] = ["--array", "--ar", "-a"];
const QUIET: [&str; 3] = ["--quiet", "--qu", "-Q"];
const WITHOUT_A_JOB: [[&str; 3]; 2] = [["--test-only", "--te", "--test-only"], ["--wrap", "--wr", "--wrap"]];
const FIRST_WITH_VALUE: [[&str; 3]; 2] = [["--dependency", "--dep", "-d"], ["--begin", "--be", "-b"]];
const FIRST_ALONE: [[&str; 3]; 2] = [["--hold", "--ho", "-H"], ["--wait", "--wait", "-W"]];

impl Options {
    pub fn parse(given: &[OsString]) -> Result<Self> {
        let (mut options, mut words) = (Self::default(), given.iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let is_among = |names: &[[&str; 3]]| names.iter().any(|names| is_option(&text, names));
            if is_among(&WITHOUT_A_JOB) {
                return Err(Error::parameter("sbatch", format!("cannot take {text}, which would not run the job")));
            }
            let is_bare = if text.starts_with("--") { !text.contains('=') } else { text.len() == 2 };
            let value =
                (is_bare && (is_among(&[ARRAY]) || is_among(&FIRST_WITH_VALUE))).then(|| words.next()).flatten();
            let whole = || [word].into_iter().chain(value).cloned();
            if is_among(&[ARRAY]) {
                options.throttle = Some(throttle(&value.unwrap_or(word).to_string_lossy())?);
            } else if !is_among(&[QUIET]) {
                options.common.extend(whole());
            }
            if !is_among(&FIRST_WITH_VALUE) && !is_among(&FIRST_ALONE) {
                options.for_later_rounds.extend(whole());
            }
        }
        Ok(options)
    }
}

fn is_option(word: &str, [long, shortest, short]: &[&str; 3]) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    if word.starts_with("--") { name.starts_with(shortest) && long.starts_with(name) } else { word.starts_with(short) }
}

fn throttle(array: &str) -> Result<u32> {
    array.rsplit_once('%').and_then(|(_, most)| most.parse().ok()).ok_or_else(|| {
        let problem = "takes --array only for a limit on the shards that run at once, as in --array=%50; \
                       the indices follow from the number of shards";
        Error::parameter("sbatch", problem)
    })
}
