//! Each distinct label once, so that trials share their subject's name and their conditions.

use crate::data::sheet::cell::composed;
use std::{collections::HashMap, sync::Arc};

/// Texts by number.
pub struct Labels {
    numbers: HashMap<Arc<str>, u32>,
    texts: Vec<Arc<str>>,
    /// Whether two spellings of an accent make two labels. Otherwise they make one, which keeps the first.
    is_exact: bool,
}

impl Labels {
    /// Stands for a blank or absent cell. It reads as empty text, but no text has this number.
    pub const BLANK: u32 = 0;

    pub fn new(is_exact: bool) -> Self {
        Self { numbers: HashMap::new(), texts: vec!["".into()], is_exact }
    }

    pub fn number(&mut self, text: &str) -> u32 {
        let key = if self.is_exact { text.into() } else { composed(text) };
        self.numbers.get(&*key).copied().unwrap_or_else(|| {
            let (shown, number) = (Arc::<str>::from(text), self.texts.len() as u32);
            self.numbers.insert(if key == text { shown.clone() } else { key.into() }, number);
            self.texts.push(shown);
            number
        })
    }

    /// Whether `text` spells the label with this `number`.
    pub fn is(&self, number: u32, text: &str) -> bool {
        let known = &**self.text(number);
        known == text || !self.is_exact && composed(known) == composed(text)
    }

    pub fn text(&self, number: u32) -> &Arc<str> {
        &self.texts[number as usize]
    }
}
