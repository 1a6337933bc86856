//! Each distinct label once, so that trials share their subject's name and their conditions.

use std::{collections::HashMap, sync::Arc};

/// Texts by number.
pub struct Labels {
    numbers: HashMap<Arc<str>, u32>,
    texts: Vec<Arc<str>>,
}

impl Labels {
    /// Stands for a blank or absent cell. It reads as empty text, but no text has this number.
    pub const BLANK: u32 = 0;

    pub fn number(&mut self, text: &str) -> u32 {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            let (text, number) = (Arc::<str>::from(text), self.texts.len() as u32);
            self.texts.push(text.clone());
            self.numbers.insert(text, number);
            number
        })
    }

    pub fn text(&self, number: u32) -> &Arc<str> {
        &self.texts[number as usize]
    }
}

impl Default for Labels {
    fn default() -> Self {
        Self { numbers: HashMap::new(), texts: vec!["".into()] }
    }
}
