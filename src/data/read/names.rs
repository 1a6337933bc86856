//! What to call the data sets in files, and whose trials a file holds.

use crate::{
    data::sheet::fold,
    error::{Error, Result},
};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

/// File names that say less than their folder's does.
const GENERIC: [&str; 6] = ["data", "expdata", "trials", "behavior", "behaviour", "choices"];

/// A name for each file, the same however its path was typed: the file's own, its folder's if the file's
/// is generic, or both if that tells two files apart.
pub fn of_files(files: &[PathBuf]) -> Result<Vec<String>> {
    let real: Vec<PathBuf> = files.iter().map(|file| file.canonicalize().unwrap_or_else(|_| file.clone())).collect();
    let mut seen = HashSet::new();
    if let Some(again) = real.iter().position(|path| !seen.insert(path)) {
        return Err(Error::Data(format!("{} is given twice; give each file once", files[again].display())));
    }
    let (short, long): (Vec<_>, Vec<_>) = real.iter().map(|path| short_and_long(path)).unzip();
    let mut uses = HashMap::new();
    short.iter().for_each(|name| *uses.entry(name).or_insert(0) += 1);
    Ok(short.iter().zip(long).map(|(short, long)| if uses[short] > 1 { long } else { short.clone() }).collect())
}

/// The name of the data set that pools `files`: that of the one folder that holds them all, if there is one.
pub fn of_pool(files: &[PathBuf]) -> String {
    let folder = |file: &PathBuf| Some(file.canonicalize().ok()?.parent()?.to_owned());
    let shared = folder(&files[0]).filter(|first| files.iter().all(|file| folder(file).as_ref() == Some(first)));
    let name = shared.and_then(|folder| Some(folder.file_name()?.to_string_lossy().into_owned()));
    name.filter(|name| !name.starts_with('.')).unwrap_or_else(|| "pooled".into())
}

/// For each of some `files`' names, the position of the one subject that it names. Words that all the files or all
/// the subjects share are passed over, so `s01_gaze` is the file of `s01_choices`.
pub fn subjects_of(files: &[String], subjects: &[&str]) -> Vec<Option<usize>> {
    let all_words: Vec<_> = files.iter().map(|name| words(name)).collect();
    let subjects = distinctive(&subjects.iter().map(|name| words(name)).collect::<Vec<_>>());
    let only = |fits: &dyn Fn(&Vec<String>) -> bool| {
        let mut found = (0..subjects.len()).filter(|&subject| fits(&subjects[subject]));
        found.next().filter(|_| found.next().is_none())
    };
    let subject = |(own, all): (Vec<String>, &Vec<String>)| {
        only(&|subject| *subject == own).or_else(|| only(&|subject| subject.iter().all(|word| all.contains(word))))
    };
    distinctive(&all_words).into_iter().zip(&all_words).map(subject).collect()
}

fn words(name: &str) -> Vec<String> {
    fold(name)
        .split(|symbol: char| !symbol.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// Each name without the words that all begin or end with.
fn distinctive(names: &[Vec<String>]) -> Vec<Vec<String>> {
    let shortest = names.iter().map(Vec::len).min().unwrap_or(0);
    let start = (0..shortest).take_while(|&at| names.iter().all(|name| name[at] == names[0][at])).count();
    let is_shared = |&back: &usize| names.iter().all(|name| name[name.len() - back] == names[0][names[0].len() - back]);
    let end = (1..=shortest - start).take_while(is_shared).count();
    names.iter().map(|name| name[start..name.len() - end].to_vec()).collect()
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
