//! Which files of an output folder metamdp wrote, and so may replace or remove.

use super::{
    load_json,
    place::{opening, paths_in},
    save_json,
};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::{Path, PathBuf},
};

/// The hidden folder of the lists. Each kind of run has its own, so that several can share an output folder.
const LISTS: &str = ".metamdp";

/// Version 0.1.0 kept no list, so its files are known by how they open.
const UNLISTED: [&str; 9] = [
    "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" \
     content=\"width=device-width, initial-scale=1\"><title>",
    "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"",
    "panel,series,x,y,low,high",
    "measure,effect,series,subjects,showing,credibly\n",
    "subject,measure,series,slope,low,high\n",
    "step,value,mean,sd,sigma,forgetting,elbo\n",
    "bandit,rule,layers,retention,regret,se,median\n",
    "sample_cost,switch_multiple,optimum,best,best_se,",
    "subject,trial,choice,value_1,value_2,value_3,item,duration_ms\nsimulated-01,",
];

/// What must also be somewhere in an unlisted file of each type, since others' files may open as ours do.
const MARKS: [(&str, &str); 2] =
    [("html", "<footer class=\"aside\">metamdp 0.1.0, seed "), ("svg", "\" stroke-linejoin=\"round\" width=\"")];

/// The SHA-256 of each file of a run.
#[derive(Clone, Default, Serialize, Deserialize)]
struct List {
    files: BTreeMap<String, Vec<String>>,
}

/// What is known of the files in one folder.
pub(crate) struct Manifest<'a> {
    folder: &'a Path,
    lists: BTreeMap<PathBuf, List>,
}

impl<'a> Manifest<'a> {
    /// A list that cannot be read vouches for nothing.
    pub fn of(folder: &'a Path) -> Self {
        let lists = paths_in(&folder.join(LISTS)).filter_map(|path| Some((path.clone(), load_json(path).ok()?)));
        Self { folder, lists: lists.collect() }
    }

    /// Refuses to write any of `names` over someone else's file.
    pub fn require_ours(&self, names: &[impl AsRef<str>]) -> Result<()> {
        let is_foreign = |name: &&str| self.folder.join(name).symlink_metadata().is_ok() && !self.is_ours(name);
        let Some(name) = names.iter().map(AsRef::as_ref).find(is_foreign) else { return Ok(()) };
        let is_listed = self.hashes(name).next().is_some();
        Err(Error::Data(format!(
            "{} {}, and would be replaced; move it, or choose another folder",
            self.folder.join(name).display(),
            if is_listed { "has changed since metamdp wrote it" } else { "is not a file that metamdp wrote" }
        )))
    }

    /// Notes that the file `name` was just written.
    pub fn adopt(&self, name: &str) -> Result<()> {
        match hash_of(&self.folder.join(name)) {
            Some(hash) if !self.hashes(name).any(|known| *known == hash) => {
                save_json(self.list_path(name), &List { files: [(name.to_owned(), vec![hash])].into() })
            }
            _ => Ok(()),
        }
    }

    /// Makes the folder hold these `files` of a kind of `run`, and none that the last such run left. Where that kept
    /// no list, its files are `unlisted`. A file that someone has changed is neither replaced nor removed.
    #[cfg(feature = "report")]
    pub fn replace_run(&self, run: &str, files: &[(String, Vec<u8>)], unlisted: Vec<String>) -> Result<()> {
        use std::{fs, path::Component};
        self.require_ours(&Vec::from_iter(files.iter().map(|file| &file.0)))?;
        let path = self.list_path(run);
        let mut list = self.lists.get(&path).cloned().unwrap_or_default();
        let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        let names = list.files.keys().cloned().chain(unlisted).chain(files.iter().map(|file| file.0.clone()));
        let mut ours: BTreeMap<String, Vec<String>> = names
            .filter(|name| is_inside(name) && self.is_ours(name))
            .map(|name| (name.clone(), Vec::from_iter(hash_of(&self.folder.join(name)))))
            .collect();

        // Both the old and the new contents are listed meanwhile, so that a killed run disowns nothing.
        let new = Vec::from_iter(files.iter().map(|(name, bytes)| (name, format!("{:x}", Sha256::digest(bytes)))));
        list.files.extend(ours.clone());
        new.iter().for_each(|(name, hash)| list.files.entry((*name).clone()).or_default().push(hash.clone()));
        save_json(&path, &list)?;
        let progress = crate::observer::Progress::start("Saving", files.len() as u64);
        for (name, bytes) in files {
            super::write_atomically(self.folder.join(name), |file| file.write_all(bytes))?;
            ours.remove(name);
            progress.advance(1)?;
        }
        for stale in ours.keys() {
            fs::remove_file(self.folder.join(stale)).map_err(|source| Error::write(self.folder.join(stale), source))?;
            // Only an empty folder can go.
            let above = Path::new(stale).ancestors().skip(1).filter(|inner| !inner.as_os_str().is_empty());
            above.for_each(|inner| drop(fs::remove_dir(self.folder.join(inner))));
        }
        list.files.retain(|name, _| self.folder.join(name).exists());
        list.files.extend(new.into_iter().map(|(name, hash)| (name.clone(), vec![hash])));
        save_json(path, &list)
    }

    fn list_path(&self, run: &str) -> PathBuf {
        self.folder.join(LISTS).join(run.replace('/', "-") + ".json")
    }

    fn hashes(&self, name: &str) -> impl Iterator<Item = &String> {
        self.lists.values().filter_map(move |list| list.files.get(name)).flatten()
    }

    fn is_ours(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        if self.hashes(name).next().is_some() {
            return hash_of(&path).is_some_and(|hash| self.hashes(name).any(|known| *known == hash));
        }
        let opening = opening(&path);
        let has = |mark| std::fs::read_to_string(&path).is_ok_and(|text| text.contains(mark));
        UNLISTED.iter().any(|start| opening.starts_with(start.as_bytes()))
            && MARKS.iter().all(|&(extension, mark)| path.extension() != Some(extension.as_ref()) || has(mark))
    }
}

fn hash_of(path: &Path) -> Option<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut path.is_file().then(|| File::open(path).ok())??, &mut hasher).ok()?;
    Some(format!("{:x}", hasher.finalize()))
}
