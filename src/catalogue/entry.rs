//! A built-in model's name and settings, and how the settings that are given become a whole set.

use super::{Form, Problem, SETTINGS, Setting, Settings, Value};
use crate::error::{Error, Result};
use serde::Serialize;

/// A built-in model.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: &'static str,
    /// What it is, in a line.
    pub about: &'static str,
    /// The name of each of its [settings](SETTINGS), with its default if that is any numbers.
    pub settings: &'static [(&'static str, &'static [f64])],
    #[serde(skip)]
    pub(super) build: fn(&Settings) -> Result<Problem>,
}

impl Entry {
    /// The default of a setting; `None` if this model lacks it.
    pub fn default_of(&self, name: &str) -> Option<&'static [f64]> {
        self.settings.iter().find(|setting| setting.0 == name).map(|setting| setting.1)
    }

    pub(super) fn setting(&self, name: &str) -> Result<&'static Setting> {
        SETTINGS.iter().find(|setting| setting.name == name && self.default_of(name).is_some()).ok_or_else(|| {
            let own: Vec<String> = self.settings.iter().map(|(name, _)| format!("`{name}`")).collect();
            let problem = format!("is no setting of the {} model; drop it, or choose another model", self.name);
            Error::parameter(name, format!("{problem}. This one has {}", own.join(", ")))
        })
    }

    /// Those of the `given` settings that say something, checked and each in its proper form.
    pub(super) fn checked(&self, given: &Settings) -> Result<Settings> {
        let mut checked = Settings::new();
        for (name, value) in &given.0 {
            let setting = self.setting(name)?;
            let clashes = |other: &&&str| given.get(other).is_some() && self.default_of(other).is_some();
            if let Some(other) = setting.replaces.iter().find(clashes) {
                return Err(Error::parameter(name, format!("takes the place of `{other}`; give only one of them")));
            }
            checked = checked.with(name, value.conformed(setting)?);
        }
        Ok(checked)
    }

    /// The `checked` settings, with the defaults of the others.
    pub(super) fn completed(&self, checked: &Settings) -> Result<Settings> {
        let mut all = checked.clone();
        if let Some(default) = self.default_of("items") {
            all = all.with("items", checked.items(default[0] as usize)?);
        }
        let is_replaced = |name| SETTINGS.iter().any(|by| by.replaces.contains(name) && checked.get(by.name).is_some());
        for (name, default) in self.settings {
            if !(all.get(name).is_some() || default.is_empty() || is_replaced(name)) {
                all = all.with(*name, Value::List(default.to_vec()).conformed(self.setting(name)?)?);
            }
        }
        Ok(all)
    }

    /// The flags that give the `completed` settings: equal for equal models. Saved policies hold this text.
    pub(super) fn describe(&self, completed: &Settings) -> String {
        let joined = |numbers: &[f64]| numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        let mut flags = vec![format!("--model {}", self.name)];
        for &(name, default) in self.settings {
            let flag = format!("--{}", name.replace('_', "-"));
            match completed.get(name) {
                None | Some(Value::Switch(false)) => {}
                Some(Value::Switch(true)) => flags.push(flag),
                Some(Value::File(path)) => flags.push(format!("{flag} {}", path.display())),
                Some(Value::Lists(lists)) => {
                    flags.extend(once_if_alike(lists).iter().map(|list| format!("{flag}={}", joined(list))))
                }
                Some(value) => {
                    let is_of_items = self.setting(name).is_ok_and(|setting| setting.form == Form::EachItem);
                    let numbers = if is_of_items { once_if_alike(value.numbers()) } else { value.numbers() };
                    let goes_without_saying = (name.starts_with("prior") || name == "unattended") && numbers == default;
                    flags.extend((!goes_without_saying).then(|| format!("{flag} {}", joined(numbers))));
                }
            }
        }
        flags.join(" ")
    }
}

fn once_if_alike<T: PartialEq>(entries: &[T]) -> &[T] {
    if entries.iter().all(|entry| *entry == entries[0]) { &entries[..entries.len().min(1)] } else { entries }
}
