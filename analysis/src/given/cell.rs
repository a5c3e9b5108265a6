//! A score as people write it: `0.91`, `91%`, `0,91`, `0.91 ± 0.02`, `**0.91**` or `failed`.

use bakeoff_shared::data::TextCells;

const NO_SCORE: [&str; 19] = [
    "", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "fail",
    "failed", "error", "timeout", "oom", "dnf",
];
const PLUS_OR_MINUS: [&str; 5] = ["±", "+/-", "+-", "$\\pm$", "\\pm"];

/// A cell, taken apart.
#[derive(Debug, PartialEq)]
pub(super) struct Written<'c> {
    pub(super) score: &'c str,
    pub(super) deviation: Option<&'c str>,
    pub(super) is_percent: bool,
    /// Something in brackets follows, which may be a deviation or a rank.
    pub(super) has_aside: bool,
}

impl<'c> Written<'c> {
    /// `None` if the cell says that there is no score.
    pub(super) fn of(cell: &'c str) -> Option<Self> {
        if NO_SCORE.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling)) {
            return None;
        }
        let bare = |text: &'c str| text.trim_matches([' ', '*', '†', '‡', '%']);
        let parts = PLUS_OR_MINUS.iter().find_map(|sign| cell.split_once(sign));
        let (score, deviation) = parts.map_or((cell, None), |(score, rest)| (score, Some(rest)));
        let before_brackets = |text: &'c str| match text.trim_start().split_once('(') {
            Some((before, _)) if !before.is_empty() => before,
            _ => text,
        };
        Some(Self {
            score: bare(before_brackets(score)),
            deviation: deviation.map(|text| bare(before_brackets(text)).trim_end_matches(')')),
            is_percent: cell.contains('%'),
            has_aside: deviation.is_none() && before_brackets(score) != score,
        })
    }

    pub(super) fn is_number(&self) -> bool {
        TextCells::readings(self.score).iter().any(Option::is_some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_found_among_its_trimmings() {
        for (cell, score, deviation) in [
            ("**0.91**", "0.91", None),
            ("91.2 %", "91.2", None),
            ("0.91±0.02†", "0.91", Some("0.02")),
            ("91% +/- 2%", "91", Some("2")),
            ("0.91 (± 0.02)", "0.91", Some("0.02")),
            ("0.91 ± 0.02 (3)", "0.91", Some("0.02")),
            ("0.91 (3)", "0.91", None),
            ("(0.5)", "(0.5)", None),
        ] {
            let written = Written::of(cell).unwrap();
            assert_eq!((written.score, written.deviation), (score, deviation), "{cell}");
        }
        assert_eq!(Written::of("Timeout"), None);
    }
}
