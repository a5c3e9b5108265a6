//! Splits a line of ARFF into its values.

use crate::files::error::{Refusal, refusal};
use crate::files::text::quoted;

/// A value, as it was written. Only a bare `?` is a missing one.
#[derive(Clone)]
pub(super) enum ArffValue<'a> {
    Bare(&'a str),
    Quoted(String),
}

impl ArffValue<'_> {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Bare(text) => text,
            Self::Quoted(text) => text,
        }
    }
}

/// The rest of a line.
pub(super) struct Scanner<'a>(pub &'a str);

impl<'a> Scanner<'a> {
    pub(super) fn eat(&mut self, wanted: char) -> bool {
        self.0.trim_start().strip_prefix(wanted).inspect(|rest| self.0 = rest).is_some()
    }

    pub(super) fn expect(&mut self, wanted: char) -> Result<(), Refusal> {
        if self.eat(wanted) {
            Ok(())
        } else {
            Err(refusal!(Malformed, "expected {wanted} before ", quoted(self.0)))
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.0.trim_start().chars().next().is_none_or(|c| c == '%')
    }

    pub(super) fn finish(&self) -> Result<(), Refusal> {
        if self.is_done() {
            Ok(())
        } else {
            Err(refusal!(Malformed, quoted(self.0), " follows the row; remove it"))
        }
    }

    /// One or more values, with commas between them.
    pub(super) fn list(
        &mut self,
        ends_value: fn(char) -> bool,
    ) -> Result<Vec<ArffValue<'a>>, Refusal> {
        let mut values = vec![self.value(ends_value)?];
        while self.eat(',') {
            values.push(self.value(ends_value)?);
        }
        Ok(values)
    }

    /// A quoted value, or the text up to a comment or a character that `ends_value`.
    pub(super) fn value(&mut self, ends_value: fn(char) -> bool) -> Result<ArffValue<'a>, Refusal> {
        if let Some(quote) = ['\'', '"'].into_iter().find(|&quote| self.eat(quote)) {
            return self.quoted_value(quote).map(ArffValue::Quoted);
        }
        let text = self.0.trim_start();
        let value = text.split(ends_value).next().unwrap_or(text);
        let comment =
            value.match_indices('%').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
        let (value, rest) = text.split_at(comment.map_or(value.len(), |(at, _)| at));
        self.0 = rest;
        Ok(ArffValue::Bare(value.trim_end()))
    }

    fn quoted_value(&mut self, quote: char) -> Result<String, Refusal> {
        let mut value = String::new();
        let mut chars = self.0.chars();
        while let Some(c) = chars.next() {
            if c == quote {
                self.0 = chars.as_str();
                return Ok(value);
            }
            value.push(match if c == '\\' { chars.next() } else { None } {
                Some('n' | 'r' | 't') => ' ',
                escaped => escaped.unwrap_or(c),
            });
        }
        Err(refusal!(Malformed, "a quote is opened and never closed; close or remove it"))
    }
}
