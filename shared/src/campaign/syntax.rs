//! Typed access to TOML, in which every value remembers its place for the sake of errors.

use std::fmt::Display;
use std::ops::RangeInclusive;

use bakeoff_learn::{Named, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{Problem, Result, Span, line_number};
use super::misplaced;
use crate::spec::checked_name;

/// The keys that come before the first table.
pub(super) const TOP_KEYS: &[&str] = &["name", "seed", "repetitions", "models", "task_timeout"];

pub(super) fn parse(text: &str) -> Result<Spanned<DeTable<'_>>> {
    DeTable::parse(text).map_err(|error| {
        let cause = format!("this is not valid TOML: {}", error.message());
        let Some(span) = error.span() else { return Problem::new(cause) };
        let line = text.split('\n').nth(line_number(text, &span) - 1).unwrap_or_default();
        Problem::at(&span, cause).fix(syntax_fix(error.message(), line))
    })
}

/// Looks first for what a word processor or a web page leaves in a line, which is hard to see.
fn syntax_fix(message: &str, line: &str) -> &'static str {
    let line = line.trim_end_matches('\r');
    if message.contains("duplicate") {
        "give each key and each table's name once"
    } else if line.contains('\r') {
        "save the file with LF or CRLF line endings"
    } else if line.starts_with("```") {
        "remove the ``` lines around the campaign"
    } else if line.contains(|c: char| (c.is_whitespace() && !c.is_ascii()) || c == '\u{200b}') {
        "the line has a no-break or other special space; type it again with plain spaces"
    } else if line.starts_with("[models.") {
        "begin the table with [model.NAME]"
    } else if ["True", "False", "None"].iter().any(|word| line.trim_end().ends_with(word)) {
        "write Python's True, False and None as true, false and \"none\""
    } else {
        "write one `key = value` per line, text in straight quotes (\"knn\", or 'C:\\data' with \
         backslashes), numbers as 0.5, and lists as [1, 2]"
    }
}

#[derive(Clone)]
pub(super) struct Table<'a> {
    entries: &'a DeTable<'a>,
    pub(super) span: Span,
    is_root: bool,
}

impl<'a> Table<'a> {
    pub(super) fn root(root: &'a Spanned<DeTable<'a>>) -> Self {
        Self { entries: root.get_ref(), span: root.span(), is_root: true }
    }

    pub(super) fn is_root(&self) -> bool {
        self.is_root
    }

    /// In the order of the text.
    pub(super) fn fields(&self) -> Vec<Field<'a>> {
        let mut fields: Vec<_> = self.entries.iter().map(Field::of_entry).collect();
        fields.sort_by_key(|field| field.key_span.start);
        fields
    }

    pub(super) fn get(&self, key: &str) -> Option<Field<'a>> {
        self.entries.get_key_value(key).map(Field::of_entry)
    }

    /// Reads the value of `key`, if it has one.
    pub(super) fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    pub(super) fn required(&self, key: &str, example: &str) -> Result<Field<'a>> {
        self.get(key).ok_or_else(|| {
            Problem::at(&self.span, format!("`{key}` is missing"))
                .fix(format!("add it, as in `{key} = {example}`"))
        })
    }

    /// The place of `key`'s value, or else of the table.
    pub(super) fn span_of(&self, key: &str) -> Span {
        self.get(key).map_or_else(|| self.span.clone(), |field| field.span())
    }

    /// Refuses any key but these.
    pub(super) fn allowing(self, keys: &[&str]) -> Result<Self> {
        match self.stray(keys) {
            Some(stray) => Err(Problem::unknown(&stray.key_span, "key", stray.key, keys)),
            None => Ok(self),
        }
    }

    /// As [`Self::allowing`], for a section of the file, which may have been given another's key.
    pub(super) fn section_of(self, keys: &[&str]) -> Result<Self> {
        let advice = self.stray(keys).and_then(|stray| misplaced::advice(stray.key));
        self.allowing(keys).map_err(|problem| match advice {
            Some(advice) => problem.fix(advice),
            None => problem,
        })
    }

    /// The first field whose key is none of these.
    pub(super) fn stray(&self, keys: &[&str]) -> Option<Field<'a>> {
        self.fields().into_iter().find(|field| !keys.contains(&field.key))
    }
}

/// A value, or an item of a list, with the key that it stands under.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    pub(super) key_span: Span,
    value: &'a Spanned<DeValue<'a>>,
}

type KeyAndValue<'a> = (&'a Spanned<toml::de::DeString<'a>>, &'a Spanned<DeValue<'a>>);

impl<'a> Field<'a> {
    fn of_entry((key, value): KeyAndValue<'a>) -> Self {
        Self { key: key.get_ref(), key_span: key.span(), value }
    }

    pub(super) fn span(&self) -> Span {
        self.value.span()
    }

    pub(super) fn problem(&self, cause: impl Display) -> Problem {
        Problem::at(&self.span(), cause)
    }

    /// The problem with a value that is not what `expected` describes.
    pub(super) fn must_be(&self, expected: &str) -> Problem {
        let found = match self.value.get_ref() {
            DeValue::String(_) => "this text".to_owned(),
            DeValue::Integer(integer) => integer.to_string(),
            DeValue::Float(float) => float.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".to_owned(),
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a table".to_owned(),
        };
        self.problem(format!("`{}` must be {expected}, not {found}", self.key))
    }

    /// As [`Self::must_be`], and points out quotes around what would do without them.
    fn must_be_bare<T: std::str::FromStr>(&self, expected: &str) -> Problem {
        match self.value.get_ref().as_str().map(str::parse::<T>) {
            Some(Ok(_)) => self.must_be(expected).fix("remove the quotes"),
            _ => self.must_be(expected),
        }
    }

    pub(super) fn is_list(&self) -> bool {
        self.value.get_ref().is_array()
    }

    pub(super) fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(super) fn table(&self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        Ok(Table { entries, span: self.span(), is_root: false })
    }

    /// The items of a list. A lone value is a list of one.
    pub(super) fn items(&self) -> Vec<Self> {
        match self.value.get_ref().as_array() {
            Some(items) => items.iter().map(|value| Self { value, ..self.clone() }).collect(),
            None => vec![self.clone()],
        }
    }

    /// Reads each of the [`Self::items`], of which there must be some.
    pub(super) fn list<T>(&self, read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.items();
        if items.is_empty() {
            return Err(self
                .problem(format!("`{}` is empty", self.key))
                .fix("give it at least one value"));
        }
        items.iter().map(read).collect()
    }

    pub(super) fn flag(&self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.must_be_bare::<bool>("true or false"))
    }

    pub(super) fn text(&self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    /// A name in a user's file, such as a column's or a class's, which may look like a number.
    pub(super) fn label(&self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::Integer(integer) => Ok(integer.to_string()),
            DeValue::Float(float) => Ok(float.to_string()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub(super) fn name(&self) -> Result<String> {
        checked_name(self.text()?).map_err(|error| Problem::of_spec(Some(&self.span()), error))
    }

    pub(super) fn variant<T: Named>(&self) -> Result<T> {
        self.one_of(T::ALL.iter().copied(), T::name)
    }

    pub(super) fn one_of<T: Copy>(
        &self,
        known: impl Iterator<Item = T> + Clone,
        name_of: fn(T) -> &'static str,
    ) -> Result<T> {
        let name = self.text()?;
        known.clone().find(|&item| name_of(item) == name).ok_or_else(|| {
            Problem::unknown(&self.span(), self.key, name, &known.map(name_of).collect::<Vec<_>>())
        })
    }

    fn integer(&self) -> Option<i64> {
        let integer = self.value.get_ref().as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub(super) fn number(&self) -> Result<f64> {
        let number = match self.value.get_ref() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            DeValue::Integer(_) => self.integer().map(|integer| integer as f64),
            _ => return Err(self.must_be_bare::<f64>("a number")),
        };
        let number = number.filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.must_be("a finite number (one without a point, below 2^63)"))
    }

    /// `1e6` and `5.0` are whole numbers too.
    pub(super) fn whole(&self, range: RangeInclusive<u64>) -> Result<u64> {
        let whole = match self.integer() {
            Some(integer) => u64::try_from(integer).ok(),
            None => self.number().ok().filter(|&n| n == (n as u64) as f64).map(|n| n as u64),
        };
        whole.filter(|whole| range.contains(whole)).ok_or_else(|| {
            let expected = format!("a whole number from {} to {}", range.start(), range.end());
            self.must_be_bare::<u64>(&expected)
        })
    }

    /// A whole number whose limits are checked elsewhere.
    pub(super) fn count(&self) -> Result<usize> {
        let count = self.whole(0..=u64::MAX).ok().and_then(|count| count.try_into().ok());
        count.ok_or_else(|| self.must_be_bare::<u64>("a whole number, and not negative"))
    }

    /// `[low, high]`.
    pub(super) fn interval(&self) -> Result<[f64; 2]> {
        match self.items().as_slice() {
            [low, high] => Ok([low.number()?, high.number()?]),
            _ => Err(self
                .problem(format!("`{}` takes two numbers", self.key))
                .fix(format!("write its lower and upper bound, as in `{} = [0.1, 10]`", self.key))),
        }
    }

    /// The value of a Python model's parameter, which may nest lists and tables.
    pub(super) fn json(&self) -> Result<serde_json::Value> {
        if self.is_list() {
            self.items().iter().map(Self::json).collect()
        } else if let Ok(table) = self.table() {
            table.fields().iter().map(|field| Ok((field.key, field.json()?))).collect()
        } else {
            Ok(serde_json::json!(self.value()?))
        }
    }

    /// The value of a model's parameter.
    pub(super) fn value(&self) -> Result<Value> {
        match self.value.get_ref() {
            DeValue::String(text) if text == "none" => Ok(Value::None),
            DeValue::String(text) => Ok(Value::Text(text.to_string().into())),
            DeValue::Boolean(flag) => Ok(Value::Bool(*flag)),
            DeValue::Integer(_) | DeValue::Float(_) => match self.integer() {
                Some(integer) => Ok(Value::Int(integer)),
                None => self.number().map(Value::Float),
            },
            _ => Err(self.must_be("a number, text, true or false")),
        }
    }
}
