//! What is wrong with a campaign: where, why, and what to do about it.

use std::fmt::{self, Write};
use std::ops::Range;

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
}

impl Problem {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { span: None, cause: cause.to_string(), fix: None }
    }

    pub(crate) fn at(span: &Span, cause: impl fmt::Display) -> Self {
        Self { span: Some(span.clone()), ..Self::new(cause) }
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// `name` is no `kind` that we know: offers the nearest, or else all of them.
    pub(crate) fn unknown(span: &Span, kind: &str, name: &str, known: &[&str]) -> Self {
        let fix = match nearest(name, known) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        Self::at(span, format!("unknown {kind} `{}`", name.escape_debug())).fix(fix)
    }

    pub(crate) fn in_text(self, label: &str, text: &str) -> CampaignError {
        let place = self.span.and_then(|span| Place::of(&span, text));
        let mut message = match &place {
            Some(Place { line, excerpt, underline }) => {
                let margin = " ".repeat(line.to_string().len());
                format!(
                    "{label}:{line}: {}\n {line} | {excerpt}\n {margin} | {underline}",
                    self.cause
                )
            }
            None => format!("{label}: {}", self.cause),
        };
        if let Some(fix) = self.fix {
            let _ = write!(message, "\nhelp: {fix}");
        }
        CampaignError(message)
    }
}

/// A campaign that cannot run. It shows as `label:line: cause`, then the line, then the fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct CampaignError(String);

struct Place {
    line: usize,
    excerpt: String,
    underline: String,
}

impl Place {
    fn of(span: &Span, text: &str) -> Option<Self> {
        let (before, after) = text.split_at_checked(span.start)?;
        let head = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
        let tail = after.lines().next().unwrap_or_default();
        let head = head.chars().skip(head.chars().count().saturating_sub(EXCERPT_REACH));
        let tail = tail.char_indices().take(EXCERPT_REACH);
        let width = tail.clone().take_while(|&(offset, _)| offset < span.len()).count();
        let underline = " ".repeat(head.clone().count()) + &"^".repeat(width.max(1));
        let characters = head.chain(tail.map(|(_, character)| character));
        let excerpt = characters.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Some(Self { line: line_number(text, span), excerpt, underline })
    }
}

/// From 1.
pub(super) fn line_number(text: &str, span: &Span) -> usize {
    text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
}

fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name: String = name.trim().to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| strsim::jaro_winkler(&name, &candidate.to_lowercase());
    let scored = known.iter().rev().map(|&candidate| (candidate, likeness(candidate)));
    let (best, likeness) = scored.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (likeness > 0.75).then_some(best)
}
