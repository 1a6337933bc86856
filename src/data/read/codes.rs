//! From the codes in a file to items.

use crate::{
    data::{
        code::Code,
        sheet::{Row, fold},
    },
    error::{Error, Result},
};

/// What programs write for a choice that was never made.
const NO_CHOICE: [&str; 8] = ["none", "no response", "no_response", "noresponse", "timeout", "miss", "missed", "[]"];

/// What a row says was chosen, or fixated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Item(usize),
    /// Declared to be no item.
    Nothing,
    Missing,
}

/// The meaning of the choice column, or of the item column.
pub struct Coding {
    /// `choice` or `item`, as in the settings.
    role: &'static str,
    /// The codes that must match in full, and those with a `*` for any text. Items come first in both.
    exact: Vec<(Code, Target)>,
    patterns: Vec<(String, Target)>,
    shown: String,
    others_are_nothing: bool,
}

impl Coding {
    /// `nothing` holds the codes that stand for no item.
    pub fn new(role: &'static str, columns: usize, codes: &[String], nothing: &[String], items: usize) -> Result<Self> {
        let setting = format!("{role}_codes");
        let count_from = |code: &str| code.strip_suffix("..")?.parse::<i32>().ok().map(i64::from);
        let (listed, shown) = match codes {
            _ if columns > 1 && columns != items => {
                let problem = format!("names {columns} columns, but must name one, or one for each of {items} items");
                return Err(Error::parameter(format!("{role}_column"), problem));
            }
            [_, ..] if columns > 1 => return Err(Error::parameter(setting, "has no use when each item has a column")),
            [code] if let Some(first) = count_from(code) => {
                let end = first + items as i64;
                ((first..end).map(|code| code.to_string()).collect(), format!("{first} to {}", end - 1))
            }
            _ if columns == 1 && codes.len() != items => {
                let problem =
                    format!("must have a code for each of the {items} rating columns, but has {}", codes.len());
                return Err(Error::parameter(setting, problem));
            }
            _ => (codes.to_vec(), codes.join(", ")),
        };
        let others_are_nothing = nothing.iter().any(|code| Code::new(code) == Code::new("other"));
        let mut coding = Self { role, exact: Vec::new(), patterns: Vec::new(), shown, others_are_nothing };
        let meanings = listed.iter().enumerate().map(|(item, code)| (code, Target::Item(item)));
        if !meanings.chain(nothing.iter().map(|code| (code, Target::Nothing))).all(|(code, to)| coding.add(code, to)) {
            let problem = "must differ from each other, from a missing value and from the codes for no item";
            return Err(Error::parameter(setting, format!("{problem}, but are {}", codes.join(","))));
        }
        Ok(coding)
    }

    /// Gives `code` and each of its alternatives a meaning; `false` if one has another already.
    fn add(&mut self, code: &str, target: Target) -> bool {
        let alternatives = code.split('|').filter(|part| !part.trim().is_empty());
        std::iter::once(code).chain(alternatives).all(|text| {
            let code = Code::new(text);
            let is_free = self.exact.iter().all(|(known, meaning)| *known != code || *meaning == target);
            let is_allowed = is_free && (code != Code::Missing || target == Target::Nothing);
            if !self.exact.contains(&(code.clone(), target)) {
                self.exact.push((code, target));
                self.patterns.extend(text.contains('*').then(|| (fold(text.trim()), target)));
            }
            is_allowed
        })
    }

    pub fn read(&self, row: &Row, columns: &[usize]) -> Result<Target> {
        let &[column] = columns else { return Self::read_one_hot(row, columns) };
        let code = Code::at(row, column)?;
        let is_choice = self.role == "choice";
        match &code {
            _ if let Some(&(_, target)) = self.exact.iter().find(|(known, _)| *known == code) => Ok(target),
            Code::Missing => Ok(Target::Missing),
            _ if let Some(target) = self.by_pattern(row, column)? => Ok(target),
            Code::Number(_) if self.others_are_nothing => Ok(Target::Nothing),
            Code::Number(-999.0) if is_choice => Ok(Target::Missing),
            Code::Word(word) if is_choice && NO_CHOICE.contains(&word.as_str()) => Ok(Target::Missing),
            Code::Word(word) if word == "none" => Ok(self.meaning_of_a_blank()),
            _ => {
                let Self { role, shown, .. } = self;
                let rest = if is_choice { "no_choice_codes" } else { "off_item_codes" };
                let problem = format!("{} is not among the {role} codes ({shown})", row.quote(column));
                Err(row.fault(column, format!("{problem}; correct it, declare `{role}_codes`, or list it in `{rest}`")))
            }
        }
    }

    fn meaning_of_a_blank(&self) -> Target {
        self.exact.iter().find(|(code, _)| *code == Code::Missing).map_or(Target::Missing, |&(_, target)| target)
    }

    fn by_pattern(&self, row: &Row, column: usize) -> Result<Option<Target>> {
        if self.patterns.is_empty() {
            return Ok(None);
        }
        let text = fold(row.label(column)?);
        let mut matching = self.patterns.iter().filter(|(pattern, _)| matches(pattern, &text));
        let Some((pattern, target)) = matching.next() else { return Ok(None) };
        match matching.find(|(_, other)| other != target && *other != Target::Nothing) {
            None => Ok(Some(*target)),
            Some((other, _)) => {
                let problem = format!("{} fits both {pattern} and {other}", row.quote(column));
                Err(row.fault(column, format!("{problem}; give `{}_codes` that tell the items apart", self.role)))
            }
        }
    }

    fn read_one_hot(row: &Row, columns: &[usize]) -> Result<Target> {
        let mut target = Target::Nothing;
        let is_gap =
            |column| row.is_missing(column) || Code::at(row, column).is_ok_and(|code| code == Code::Number(-999.0));
        for (item, &column) in columns.iter().enumerate() {
            match (Code::at(row, column)?, target) {
                (Code::Number(0.0), _) => {}
                (Code::Number(1.0), Target::Item(other)) => {
                    let other = &row.header.names[columns[other]];
                    return Err(row.fault(column, format!("this and {other} are both 1, but only one item can be")));
                }
                (Code::Number(1.0), _) => target = Target::Item(item),
                _ if columns.iter().copied().all(is_gap) => return Ok(Target::Missing),
                _ => return Err(row.fault(column, format!("must be 0 or 1, but is {}", row.quote(column)))),
            }
        }
        Ok(target)
    }
}

/// Whether `text` fits a `pattern` with at least one `*`, which stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
