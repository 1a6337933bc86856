//! What to call the data sets in files.

use crate::error::{Error, Result};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

/// File names that say less than their folder's does.
const GENERIC: [&str; 6] = ["data", "expdata", "trials", "behavior", "behaviour", "choices"];

/// A name for each file, the same however its path was typed: the file's own, its folder's if the file's
/// is generic, or both if that tells two files apart.
pub fn of_files(files: &[PathBuf]) -> Result<Vec<String>> {
    let real: Vec<PathBuf> = files.iter().map(|file| file.canonicalize().unwrap_or_else(|_| file.clone())).collect();
    if let Some(again) = (0..real.len()).find(|&at| real[..at].contains(&real[at])) {
        return Err(Error::Data(format!("{} is given twice; give each file once", files[again].display())));
    }
    let (short, long): (Vec<_>, Vec<_>) = real.iter().map(|path| short_and_long(path)).unzip();
    let is_shared = |name: &String| short.iter().filter(|other| *other == name).count() > 1;
    Ok(short.iter().zip(long).map(|(short, long)| if is_shared(short) { long } else { short.clone() }).collect())
}

fn short_and_long(path: &Path) -> (String, String) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let Some(folder) = path.parent().and_then(Path::file_name).map(|name| name.to_string_lossy()) else {
        return (stem.clone(), stem);
    };
    let long = format!("{folder}_{stem}");
    let folder_says_more = GENERIC.contains(&stem.to_lowercase().as_str()) && !folder.starts_with('.');
    (if folder_says_more { folder.into_owned() } else { stem }, long)
}

/// `name`, with a number added if it is `taken`, which it then is.
pub fn claim(name: &str, taken: &mut HashSet<String>) -> String {
    let mut claimed = name.to_owned();
    for number in 2.. {
        if taken.insert(claimed.clone()) {
            break;
        }
        claimed = format!("{name}_{number}");
    }
    claimed
}
