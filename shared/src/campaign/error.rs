//! What is wrong with a campaign: where, why, and what to do about it.

use std::fmt::{self, Write};
use std::ops::Range;

use bakeoff_data::Keys;

use crate::SpecError;
use crate::spelling::suggestion;

/// Bytes of a campaign's text.
pub(crate) type Span = Range<usize>;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// How much of a long line is shown on each side of the fault, in characters.
const EXCERPT_REACH: usize = 80;

/// A fault that does not yet know which file it is in.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    span: Option<Span>,
    cause: String,
    fix: Option<String>,
    spec_error: Option<Box<SpecError>>,
}

impl Problem {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { span: None, cause: cause.to_string(), fix: None, spec_error: None }
    }

    pub(crate) fn at(span: &Span, cause: impl fmt::Display) -> Self {
        Self { span: Some(span.clone()), ..Self::new(cause) }
    }

    pub(crate) fn of_spec(span: Option<&Span>, error: SpecError) -> Self {
        let (cause, fix) = error.cause_and_fix(&Keys);
        Self { span: span.cloned(), cause, fix, spec_error: Some(Box::new(error)) }
    }

    pub(crate) fn placed(self, span: &Span) -> Self {
        Self { span: Some(span.clone()), ..self }
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// `name` is no `kind` that we know: offers the nearest, or else all of them.
    pub(crate) fn unknown(span: &Span, kind: &str, name: &str, known: &[&str]) -> Self {
        let fix = suggestion(name, known);
        Self::at(span, format!("unknown {kind} `{}`", name.escape_debug())).fix(fix)
    }

    pub(crate) fn in_text(self, label: &str, text: &str) -> CampaignError {
        let excerpt = self.span.and_then(|span| Excerpt::of(&span, text));
        let mut message = match &excerpt {
            Some(Excerpt { line, shown, underline }) => {
                let margin = " ".repeat(line.to_string().len());
                format!(
                    "{label}:{line}: {}\n {line} | {shown}\n {margin} | {underline}",
                    self.cause
                )
            }
            None => format!("{label}: {}", self.cause),
        };
        if let Some(fix) = self.fix {
            let _ = write!(message, "\nhelp: {fix}");
        }
        CampaignError { message, spec_error: self.spec_error }
    }
}

/// A campaign file that cannot run. It shows as `label:line: cause`, then the line, then the fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct CampaignError {
    message: String,
    spec_error: Option<Box<SpecError>>,
}

impl CampaignError {
    /// The rule that the campaign breaks. `None` if the fault is in how the text is written.
    pub fn spec_error(&self) -> Option<&SpecError> {
        self.spec_error.as_deref()
    }
}

struct Excerpt {
    line: usize,
    shown: String,
    underline: String,
}

impl Excerpt {
    fn of(span: &Span, text: &str) -> Option<Self> {
        let (before, after) = text.split_at_checked(span.start)?;
        let head = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
        let tail = after.lines().next().unwrap_or_default();
        let head = head.chars().skip(head.chars().count().saturating_sub(EXCERPT_REACH));
        let tail = tail.char_indices().take(EXCERPT_REACH);
        let width = tail.clone().take_while(|&(offset, _)| offset < span.len()).count();
        let underline = " ".repeat(head.clone().count()) + &"^".repeat(width.max(1));
        let characters = head.chain(tail.map(|(_, character)| character));
        let shown = characters.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Some(Self { line: line_number(text, span), shown, underline })
    }
}

/// From 1.
pub(super) fn line_number(text: &str, span: &Span) -> usize {
    text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
}
