//! From the codes in a file to items, and the filters that compare cells with codes.

use crate::{
    data::sheet::{
        Header, Row,
        cell::{is_missing, parse_number},
    },
    error::{Error, Result},
};

/// A cell or a declared code, as the two are compared.
#[derive(Clone, Debug, PartialEq)]
enum Code {
    Missing,
    Number(f64),
    Word(String),
}

impl Code {
    fn new(text: &str) -> Self {
        let text = text.trim();
        match parse_number(text, None) {
            Some(number) => Self::Number(number.value),
            None if is_missing(text) => Self::Missing,
            None if text.eq_ignore_ascii_case("true") => Self::Number(1.0),
            None if text.eq_ignore_ascii_case("false") => Self::Number(0.0),
            None => Self::Word(text.to_lowercase()),
        }
    }

    fn at(row: &Row, column: usize) -> Result<Self> {
        match row.digits(column) {
            Some(whole) => Ok(Self::Number(whole.into())),
            None => row.text(column).map(Self::new),
        }
    }
}

/// What a row says was chosen, or fixated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Item(usize),
    /// Declared to be no item.
    Nothing,
    Missing,
}

/// The meaning of the choice column, or of the item column.
#[derive(Clone)]
pub struct Coding {
    /// `choice` or `item`, as in the flags.
    role: &'static str,
    /// Each item's code; none if each item has a column of its own.
    items: Vec<Code>,
    shown: String,
    nothing: Vec<Code>,
    others_are_nothing: bool,
}

impl Coding {
    /// `nothing` holds the codes that stand for no item.
    pub fn new(role: &'static str, columns: usize, codes: &[String], nothing: &[String], items: usize) -> Result<Self> {
        let flag = format!("{role}_codes");
        let count_from = |code: &str| code.strip_suffix("..")?.parse::<i32>().ok();
        let listed: Vec<Code> = match codes {
            _ if columns > 1 && columns != items => {
                let problem = format!("names {columns} columns, but must name one, or one for each of {items} items");
                return Err(Error::parameter(format!("{role}_column"), problem));
            }
            [_, ..] if columns > 1 => return Err(Error::parameter(flag, "has no use when each item has a column")),
            [code] if let Some(first) = count_from(code) => {
                (0..items).map(|item| Code::Number(f64::from(first) + item as f64)).collect()
            }
            _ if columns == 1 && codes.len() != items => {
                let problem =
                    format!("must have a code for each of the {items} rating columns, but has {}", codes.len());
                return Err(Error::parameter(flag, problem));
            }
            _ => codes.iter().map(|code| Code::new(code)).collect(),
        };
        let nothing: Vec<Code> = nothing.iter().map(|code| Code::new(code)).collect();
        let is_ambiguous = |(item, code): (usize, &Code)| listed[..item].contains(code) || nothing.contains(code);
        if listed.contains(&Code::Missing) || listed.iter().enumerate().any(is_ambiguous) {
            let problem = "must differ from each other, from a missing value and from the off-item codes";
            return Err(Error::parameter(flag, format!("{problem}, but are {}", codes.join(","))));
        }
        let shown = match listed[..] {
            [Code::Number(first), .., Code::Number(last)] if codes.len() == 1 => format!("{first} to {last}"),
            _ => codes.join(", "),
        };
        let others_are_nothing = nothing.contains(&Code::new("other"));
        Ok(Self { role, items: listed, shown, nothing, others_are_nothing })
    }

    pub fn read(&self, row: &Row, columns: &[usize]) -> Result<Target> {
        let &[column] = columns else { return Self::read_one_hot(row, columns) };
        let code = Code::at(row, column)?;
        match code {
            _ if let Some(item) = self.items.iter().position(|known| *known == code) => Ok(Target::Item(item)),
            _ if self.nothing.contains(&code) => Ok(Target::Nothing),
            Code::Number(_) if self.others_are_nothing => Ok(Target::Nothing),
            Code::Missing => Ok(Target::Missing),
            Code::Number(-999.0) if self.role == "choice" => Ok(Target::Missing),
            _ => {
                let Self { role, shown, .. } = self;
                let cure = match *role {
                    "choice" => "leave such trials out with --keep COLUMN!=VALUE",
                    _ => "list it in --off-item-codes",
                };
                let problem = format!("{} is not among the {role} codes ({shown})", row.quote(column));
                Err(row.fault(column, format!("{problem}; correct it, declare --{role}-codes, or {cure}")))
            }
        }
    }

    fn read_one_hot(row: &Row, columns: &[usize]) -> Result<Target> {
        let mut target = Target::Nothing;
        let is_gap =
            |column| Code::at(row, column).is_ok_and(|code| matches!(code, Code::Missing | Code::Number(-999.0)));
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

/// One `--keep` test.
pub struct Test {
    pub column: String,
    must_equal: bool,
    code: Code,
}

impl Test {
    pub fn parse(text: &str) -> Result<Self> {
        let malformed = || Error::parameter("keep", format!("must be COLUMN=VALUE or COLUMN!=VALUE, but is {text}"));
        let (column, value) =
            text.split_once('=').filter(|(column, _)| !column.ends_with(['<', '>'])).ok_or_else(malformed)?;
        let code = Code::new(value.strip_prefix('=').unwrap_or(value));
        Ok(Self { column: column.trim_end_matches('!').trim().into(), must_equal: !column.ends_with('!'), code })
    }

    /// Refuses a table that lacks the column.
    pub fn check(&self, header: &Header) -> Result<()> {
        if header.has(&self.column) {
            return Ok(());
        }
        Err(header.fault(format!("--keep tests the column {}, which it lacks. {}", self.column, header.describe())))
    }
}

/// The tests on the columns that one table has.
pub struct Filter<'a>(Vec<(usize, &'a Test)>);

impl<'a> Filter<'a> {
    pub fn new(tests: &'a [Test], header: &Header) -> Result<Self> {
        let located = tests.iter().filter_map(|test| Some(header.find(&test.column).transpose()?.map(|at| (at, test))));
        located.collect::<Result<_>>().map(Self)
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(column, _)| column)
    }

    pub fn keeps(&self, row: &Row) -> Result<bool> {
        for &(column, test) in &self.0 {
            let code = Code::at(row, column)?;
            let is_wanted = |&(at, other): &(usize, &Test)| at == column && other.must_equal && other.code == code;
            if if test.must_equal { !self.0.iter().any(is_wanted) } else { code == test.code } {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
