//! An `@attribute` line, and the values that it allows.

use std::collections::{HashMap, HashSet};

use super::date_format;
use super::scanner::{ArffValue, Scanner};
use crate::files::error::{Refusal, refusal};
use crate::files::missing::looks_missing;
use crate::files::raw::{Declared, RawColumn, RawValue, StoredValue};
use crate::files::text::{fold, quoted, trim};

pub(super) enum Attribute {
    Numeric,
    /// A string or a date.
    Text,
    Nominal {
        first: String,
        values: HashSet<String>,
        /// How many of the values fold to each spelling.
        folded: HashMap<String, usize>,
    },
}

impl Attribute {
    /// `text` follows the keyword.
    pub(super) fn parse(text: &str) -> Result<(RawColumn, Self), Refusal> {
        let mut scanner = Scanner(text);
        let name = scanner.value(|c| c.is_whitespace() || c == '{')?;
        let name = name.text();
        if scanner.eat('{') {
            let tokens = scanner.list(|c| c == ',' || c == '}')?;
            scanner.expect('}')?;
            let values: HashSet<_> = tokens.iter().map(|token| token.text().to_owned()).collect();
            let mut folded = HashMap::new();
            for value in &values {
                *folded.entry(fold(value)).or_default() += 1;
            }
            let column = RawColumn::new(name, Declared::Nominal(values.clone()));
            return Ok((
                column,
                Self::Nominal { first: tokens[0].text().to_owned(), values, folded },
            ));
        }
        let kind = scanner.value(|c| c.is_whitespace() || c == '[')?;
        let (declared, attribute) = match kind.text().to_lowercase().as_str() {
            "numeric" | "real" | "integer" => (Declared::Numbers, Self::Numeric),
            "string" => (Declared::Strings, Self::Text),
            "date" if scanner.is_done() => (Declared::Dates(None), Self::Text),
            "date" => {
                let pattern = scanner.value(|_| false)?;
                (Declared::Dates(date_format::strftime(pattern.text())), Self::Text)
            }
            _ => {
                let (name, kind) = (quoted(name), quoted(kind.text()));
                return Err(refusal!(
                    Unsupported,
                    "attribute {name} has the type {kind}; use numeric, real, integer, string, date \
                     or {{a, b}}, and quote a name that has spaces"
                ));
            }
        };
        Ok((RawColumn::new(name, declared), attribute))
    }

    /// What a sparse row means by leaving the attribute out.
    pub(super) fn omitted(&self) -> ArffValue<'_> {
        match self {
            Self::Numeric => ArffValue::Bare("0"),
            Self::Text => ArffValue::Bare("?"),
            Self::Nominal { first, .. } => ArffValue::Quoted(first.clone()),
        }
    }

    /// `None` for a value that is not listed. Another spelling of one listed value will do.
    pub(super) fn cell<'a>(&self, token: &'a ArffValue) -> Option<RawValue<'a>> {
        let text = token.text();
        match (self, token) {
            (Self::Numeric, _) => Some(RawValue::text(text)),
            (_, ArffValue::Bare("?" | "")) => Some(StoredValue::Null.into()),
            (Self::Text, _) => Some(RawValue::text(text)),
            (Self::Nominal { values, .. }, _) if values.contains(text) => {
                Some(RawValue::text(text))
            }
            (Self::Nominal { .. }, _) if looks_missing(trim(text)) => {
                Some(StoredValue::Null.into())
            }
            (Self::Nominal { folded, .. }, _) => {
                (folded.get(&fold(text)) == Some(&1)).then(|| RawValue::text(text))
            }
        }
    }
}
