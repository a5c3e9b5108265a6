//! Any text as LaTeX source, with the room that it takes.

use unicode_normalization::UnicodeNormalization;

use crate::words::{in_ascii, printable};

/// In running text, a longer word may be broken anywhere.
const LONG_WORD: usize = 24;

const GREEK: [&str; 25] = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "varepsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "mathit{o}",
    "pi",
    "rho",
    "varsigma",
    "sigma",
    "tau",
    "upsilon",
    "varphi",
    "chi",
    "psi",
    "omega",
];

#[derive(Clone)]
pub(super) struct Glyph {
    letter: char,
    source: String,
    /// At most this, in ems of Computer Modern at 10 points.
    width: f64,
}

/// What pdfLaTeX's own fonts lack is spelled in ASCII.
pub(super) fn glyphs(text: &str) -> Vec<Glyph> {
    let spelled = |letter: char| match is_typeset(letter) {
        true => letter.to_string(),
        false => in_ascii(letter).to_owned(),
    };
    let text: String = text.nfc().map(spelled).collect();
    let letters: Vec<char> = printable(&text).chars().collect();
    let glyph = |(at, &letter): (usize, &char)| {
        let mut source = source(letter).unwrap_or_default();
        // Doubled, these would join into a dash or a quotation mark.
        if "-',".contains(letter) && letters.get(at + 1) == Some(&letter) {
            source += "{}";
        }
        Glyph { letter, source, width: width_of(letter) }
    };
    letters.iter().enumerate().map(glyph).collect()
}

/// Whether LaTeX shows the letter as it is.
pub(crate) fn is_typeset(letter: char) -> bool {
    source(letter).is_some()
}

pub(super) fn join(glyphs: &[Glyph]) -> String {
    glyphs.iter().map(|glyph| glyph.source.as_str()).collect()
}

pub(super) fn width(glyphs: &[Glyph]) -> f64 {
    glyphs.iter().map(|glyph| glyph.width).sum()
}

/// The pieces that a line had better not break inside.
pub(super) fn words(glyphs: &[Glyph]) -> impl Iterator<Item = &[Glyph]> {
    glyphs.split_inclusive(|glyph| " _,/".contains(glyph.letter))
}

/// Lines of at most `limit` ems. There is always one.
pub(super) fn wrap(glyphs: &[Glyph], limit: f64) -> Vec<Vec<Glyph>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for word in words(glyphs) {
        let size = if width(word) > limit { 1 } else { word.len() };
        for piece in word.chunks(size) {
            if !line.is_empty() && width(&line) + width(piece) > limit + 1e-6 {
                lines.push(std::mem::take(&mut line));
            }
            line.extend_from_slice(piece);
        }
    }
    lines.push(line);
    lines
}

/// For a caption or a paragraph, whose lines LaTeX breaks.
pub(super) fn prose(text: &str) -> String {
    let word = |word: &[Glyph]| match word.len() {
        ..=LONG_WORD => join(word),
        _ => word.chunks(LONG_WORD / 4).map(join).collect::<Vec<_>>().join(r"\allowbreak{}"),
    };
    glyphs(text).split_inclusive(|glyph| glyph.letter == ' ').map(word).collect()
}

fn source(letter: char) -> Option<String> {
    let command = match letter {
        '&' | '%' | '#' | '_' | '{' | '}' => return Some(format!("\\{letter}")),
        // At the start of a row, these would be read as an argument of the line break before.
        '[' | '*' => return Some(format!("{{{letter}}}")),
        'α'..='ω' => return Some(format!("$\\{}$", GREEK[letter as usize - 'α' as usize])),
        '\\' => r"\textbackslash{}",
        // In text, it would take a font that small installations have only as a bitmap.
        '$' => r"$\$$",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '"' => r"\texttt{\char34}",
        '`' => r"\`{}",
        _ if letter.is_ascii() => return Some(letter.to_string()),
        'ß' => r"\ss{}",
        'æ' => r"\ae{}",
        'Æ' => r"\AE{}",
        'œ' => r"\oe{}",
        'Œ' => r"\OE{}",
        'ø' => r"\o{}",
        'Ø' => r"\O{}",
        'ł' => r"\l{}",
        'Ł' => r"\L{}",
        'ı' => r"\i{}",
        '–' => r"\textendash{}",
        '—' => r"\textemdash{}",
        '…' => r"\dots{}",
        'µ' => r"$\mu$",
        'Δ' => r"$\Delta$",
        'Σ' => r"$\Sigma$",
        'Ω' => r"$\Omega$",
        '±' => r"$\pm$",
        '−' => r"$-$",
        '×' => r"$\times$",
        '·' => r"$\cdot$",
        '≤' => r"$\leq$",
        '≥' => r"$\geq$",
        '²' => r"$^2$",
        _ => return accented(letter),
    };
    Some(command.to_owned())
}

fn accented(letter: char) -> Option<String> {
    let [base, mark] = letter.nfd().collect::<Vec<_>>()[..] else { return None };
    let accent = match mark {
        '\u{300}' => '`',
        '\u{301}' => '\'',
        '\u{302}' => '^',
        '\u{303}' => '~',
        '\u{304}' => '=',
        '\u{306}' => 'u',
        '\u{307}' => '.',
        '\u{308}' => '"',
        '\u{30a}' => 'r',
        '\u{30b}' => 'H',
        '\u{30c}' => 'v',
        '\u{327}' => 'c',
        _ => return None,
    };
    let dotless = if matches!(base, 'i' | 'j') { "\\" } else { "" };
    base.is_ascii_alphabetic().then(|| format!("\\{accent}{{{dotless}{base}}}"))
}

fn width_of(letter: char) -> f64 {
    match letter {
        'i' | 'l' | '.' | ',' | ':' | ';' | '!' | '\'' | '[' | ']' | '|' => 0.28,
        ' ' | '-' | 'f' | 'j' => 0.34,
        'r' | 's' | 't' | 'I' | '(' | ')' => 0.4,
        'c' | 'e' | 'z' => 0.45,
        '0'..='9' | 'a' | 'g' | 'o' | '/' | '*' | '$' | '?' => 0.5,
        'm' | '%' | '#' => 0.84,
        'M' | 'W' | 'æ' | 'Æ' | 'œ' | 'Œ' | '—' => 1.03,
        '…' => 1.35,
        'w' | 'A'..='Z' => 0.79,
        // An underscore is this wide in fonts that have one, and narrower in LaTeX's own.
        'b'..='y' | '_' => 0.56,
        _ => 0.79,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_become_commands_or_are_spelled_in_ascii() {
        assert_eq!(prose("naïve Łódź α--β"), r#"na\"{\i}ve \L{}\'{o}d\'{z} $\alpha$-{}-$\beta$"#);
        assert_eq!(prose("Лес e\u{301}"), r"Les \'{e}");
        // The spelling of a letter is escaped in its turn.
        assert_eq!(prose("％＼"), r"\%\textbackslash{}");
    }

    #[test]
    fn lines_break_between_words_where_they_can() {
        let lines = |text, limit| -> Vec<String> {
            wrap(&glyphs(text), limit).iter().map(|line| join(line)).collect()
        };
        assert_eq!(lines("000_000 0", 2.5), [r"000\_", "000 0"]);
        assert_eq!(lines("0000000", 2.0), ["0000", "000"]);
        assert_eq!(lines("", 2.0), [""]);
    }
}
