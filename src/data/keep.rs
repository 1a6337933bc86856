//! Tests that select rows or trials, such as `phase!=practice`, `subject=1,2,5` and `rt<5000`.

use super::{
    code::Code,
    sheet::{
        Header, Row,
        cell::parse_number,
        fold,
        header::{key, numbered},
        quoted,
    },
};
use crate::{
    error::{Error, Result},
    observer::warn,
    trial::{Dataset, Trial},
};
use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    cmp::Ordering,
};

/// What a comparison calls each trial's total fixation time, which no column need hold.
const TOTAL: &str = "total_fixation_ms";

/// The most values of a column that a message lists.
const VALUES_SHOWN: usize = 10;

/// One test, with what it has met so far.
pub(super) struct Test {
    /// The setting that gave it.
    setting: &'static str,
    column: String,
    rule: Rule,
}

enum Rule {
    Among(List),
    NotAmong(List),
    Beyond { side: Ordering, or_equal: bool, bound: f64 },
}

/// Values with commas between them, unless the column turns out to hold that very text.
struct List {
    text: String,
    /// Each value as typed and as compared, and whether a cell has had it.
    parts: Vec<(String, Code, Cell<bool>)>,
    is_one_value: Cell<bool>,
    /// Whether a cell had matched a part before that was known.
    was_misread: Cell<bool>,
    /// The first distinct cells.
    met: RefCell<Vec<String>>,
}

impl List {
    fn new(text: &str) -> Self {
        let parts = text.split(',').map(|part| (part.trim().into(), Code::new(part), Cell::new(false))).collect();
        let (is_one_value, was_misread, met) = Default::default();
        Self { text: fold(text.trim()), parts, is_one_value, was_misread, met }
    }

    fn has(&self, cell: &str) -> bool {
        let mut met = self.met.borrow_mut();
        if met.len() <= VALUES_SHOWN && !met.iter().any(|known| known == cell) {
            met.push(cell.into());
        }
        if !self.is_one_value.get() && self.parts.len() > 1 && cell.contains(',') && fold(cell.trim()) == self.text {
            self.is_one_value.set(true);
            self.was_misread.set(self.parts.iter().any(|(.., is_met)| is_met.get()));
        }
        let code = Code::new(cell);
        if self.is_one_value.get() {
            return code == Code::new(&self.text);
        }
        self.parts.iter().filter(|(_, own, _)| *own == code).inspect(|(.., is_met)| is_met.set(true)).count() > 0
    }
}

impl Test {
    pub fn parse(setting: &'static str, text: &str) -> Result<Self> {
        let refuse = |wanted: &str| Error::parameter(setting, format!("must {wanted}, but is {}", quoted(text)));
        let at = text.find(['=', '<', '>']).filter(|&at| at > 0);
        let (column, test) = text.split_at(at.ok_or_else(|| refuse("be COLUMN=VALUE, or have !=, <, <=, > or >="))?);
        let (has_equals, value) = test[1..].strip_prefix('=').map_or((false, &test[1..]), |value| (true, value));
        let rule = match test.as_bytes()[0] {
            b'=' if column.ends_with('!') => Rule::NotAmong(List::new(value)),
            b'=' => Rule::Among(List::new(value)),
            sign => {
                let is_clear = |is_ambiguous: bool| !(is_ambiguous && value.contains(','));
                let bound = parse_number(value.trim(), None).filter(|bound| is_clear(bound.is_ambiguous));
                let bound = bound.ok_or_else(|| refuse("compare with a plain number, such as 1500 or 1.5"))?.value;
                let side = if sign == b'<' { Ordering::Less } else { Ordering::Greater };
                Rule::Beyond { side, or_equal: has_equals, bound }
            }
        };
        Ok(Self { setting, column: column.trim_end_matches('!').trim().into(), rule })
    }

    pub fn parse_all(texts: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        texts.iter().map(|text| Self::parse("keep", text.as_ref())).collect()
    }

    fn list(&self) -> Option<&List> {
        match &self.rule {
            Rule::Among(list) | Rule::NotAmong(list) => Some(list),
            Rule::Beyond { .. } => None,
        }
    }

    /// Whether a number passes, if the test compares. A missing one passes no comparison.
    pub fn admits(&self, number: Option<f64>) -> bool {
        let Rule::Beyond { side, or_equal, bound } = self.rule else { return true };
        number.is_some_and(|number| number.partial_cmp(&bound) == Some(side) || or_equal && number == bound)
    }

    /// Whether one of `headers` has the column; `false` if the test is on the trial's total time, and an error if
    /// it is on neither.
    pub fn is_on_rows(&self, headers: &[&Header]) -> Result<bool> {
        if headers.iter().any(|header| header.has(&self.column)) {
            return Ok(true);
        }
        if self.list().is_none() && key(&self.column) == key(TOTAL) {
            return Ok(false);
        }
        let total = if self.list().is_none() { format!(" (a trial's total time is {TOTAL})") } else { String::new() };
        let Self { setting, column, .. } = self;
        let problem = format!("`{setting}` tests the column {column}, which it lacks{total}");
        Err(headers[0].fault(format!("{problem}. {}", headers[0].describe())))
    }

    /// What to say of listed values that no cell has had, as a misspelt one has not.
    pub fn unmatched(&self) -> Option<String> {
        let list = self.list().filter(|list| !list.is_one_value.get())?;
        let unmet: Vec<_> =
            list.parts.iter().filter(|(.., is_met)| !is_met.get()).map(|(text, ..)| quoted(text)).collect();
        let met = list.met.borrow();
        let shown: Vec<_> = met.iter().take(VALUES_SHOWN).map(|value| quoted(value)).collect();
        let more = if met.len() > VALUES_SHOWN { ", ..." } else { "" };
        let Self { setting, column, .. } = self;
        (!unmet.is_empty() && !met.is_empty()).then(|| {
            let (unmet, shown) = (unmet.join(" and "), shown.join(", "));
            format!("`{setting}` names {unmet}, which no row has under {column}; its values are {shown}{more}")
        })
    }
}

/// Does `work`, and again if one of `tests` found too late that its list was a single value.
pub(super) fn settle<T>(tests: &[&Test], work: impl Fn() -> Result<T>) -> Result<T> {
    loop {
        let result = work();
        if tests.iter().filter_map(|test| test.list()).filter(|list| list.was_misread.take()).count() == 0 {
            return result;
        }
    }
}

/// Tests, each with the position of its column.
pub(super) struct Filter<'a>(Vec<(usize, &'a Test)>);

impl<'a> Filter<'a> {
    /// Those of `tests` whose columns the table has.
    pub fn new(tests: &'a [Test], header: &Header) -> Result<Self> {
        let located = tests.iter().filter_map(|test| Some(header.find(&test.column).transpose()?.map(|at| (at, test))));
        located.collect::<Result<_>>().map(Self)
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(column, _)| column)
    }

    pub fn keeps(&self, row: &Row) -> Result<bool> {
        let number = |column| (!row.is_missing(column)).then(|| row.number(column, "a value to compare")).transpose();
        self.judge(&|column| row.text(column).map(Cow::from), &number)
    }

    fn judge<'t>(
        &self,
        text: &dyn Fn(usize) -> Result<Cow<'t, str>>,
        number: &dyn Fn(usize) -> Result<Option<f64>>,
    ) -> Result<bool> {
        // Every list sees every row, so that it knows which of its values occur.
        let mut passes = true;
        for &(column, test) in &self.0 {
            match &test.rule {
                Rule::NotAmong(list) => passes &= !list.has(&text(column)?),
                Rule::Among(_) => {
                    let cell = text(column)?;
                    let has = |&&(at, other): &&(usize, &Test)| {
                        at == column && matches!(&other.rule, Rule::Among(list) if list.has(&cell))
                    };
                    passes &= self.0.iter().filter(has).count() > 0;
                }
                Rule::Beyond { .. } => {}
            }
        }
        // A row that is dropped already need not hold numbers.
        for &(column, test) in self.0.iter().filter(|(_, test)| test.list().is_none()) {
            passes = passes && test.admits(number(column)?);
        }
        Ok(passes)
    }
}

/// The trials of each data set that pass `tests`, which are written as for [`Mapping::keep`](super::Mapping::keep).
/// They may name `subject`, `trial`, `value_1` and so on, `rt_ms`, `total_fixation_ms` or a condition.
pub fn keep_trials(datasets: &[Dataset], tests: &[impl AsRef<str>]) -> Result<Vec<Dataset>> {
    let tests = Test::parse_all(tests)?;
    let kept = settle(&tests.iter().collect::<Vec<_>>(), || datasets.iter().map(|all| kept(all, &tests)).collect())?;
    tests.iter().filter_map(Test::unmatched).for_each(warn);
    Ok(kept)
}

fn kept(dataset: &Dataset, tests: &[Test]) -> Result<Dataset> {
    let fields: Vec<Field> = tests.iter().map(|test| Field::named(&test.column, dataset)).collect::<Result<_>>()?;
    let first_use = |field: &Field| fields.iter().position(|other| other == field).unwrap_or_default();
    let filter = Filter(fields.iter().map(first_use).zip(tests).collect());
    let fault = RefCell::new(None);
    let kept = dataset.filtered(|trial| {
        let number = |at: usize| match Code::new(&fields[at].of(trial)) {
            Code::Number(number) => Ok(Some(number)),
            Code::Missing => Ok(None),
            Code::Word(word) => {
                let problem = format!("compares {} with a number, but it holds {}", tests[at].column, quoted(&word));
                Err(Error::parameter("keep", problem))
            }
        };
        let verdict = filter.judge(&|at| Ok(fields[at].of(trial).into()), &number);
        verdict.map_err(|error| fault.replace(Some(error))).unwrap_or(false)
    });
    fault.into_inner().map_or(Ok(()), Err)?;
    kept.map_err(|_| {
        let hints: String = tests.iter().filter_map(Test::unmatched).map(|hint| format!(": {hint}")).collect();
        Error::Data(format!("no trial of {} passes `keep`{hints}", dataset.name()))
    })
}

/// What a test can ask of a trial that is already read.
#[derive(PartialEq)]
enum Field {
    Subject,
    Id,
    Rating(usize),
    ResponseTime,
    Total,
    Condition(usize),
}

impl Field {
    fn named(name: &str, dataset: &Dataset) -> Result<Self> {
        let own = key(name);
        Ok(match (own.as_str(), numbered(&own)) {
            ("subject", _) => Self::Subject,
            ("trial", _) => Self::Id,
            _ if let Some(condition) = dataset.find_condition(name) => Self::Condition(condition),
            (_, Some(("value", item))) if (1..=dataset.items()).contains(&item) => Self::Rating(item - 1),
            ("rtms", _) => Self::ResponseTime,
            _ if own == key(TOTAL) => Self::Total,
            _ => {
                let conditions: String = dataset.condition_names().iter().map(|name| format!(", {name}")).collect();
                let known = format!("subject, trial, value_1 and so on, rt_ms, {TOTAL}{conditions}");
                return Err(Error::parameter("keep", format!("tests {name}, but {} has only {known}", dataset.name())));
            }
        })
    }

    fn of(&self, trial: &Trial) -> String {
        match *self {
            Self::Subject => trial.subject().into(),
            Self::Id => trial.id().to_string(),
            Self::Rating(item) => trial.ratings()[item].to_string(),
            Self::ResponseTime => trial.rt_ms().map(|rt| rt.to_string()).unwrap_or_default(),
            Self::Total => trial.total_fixation_ms().to_string(),
            Self::Condition(at) => trial.conditions[at].to_string(),
        }
    }
}
