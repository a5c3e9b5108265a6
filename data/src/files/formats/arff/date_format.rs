//! Translates the patterns of Java's `SimpleDateFormat`, in which ARFF declares its dates.

/// `None` if the pattern has a field that `strftime` lacks.
pub(super) fn strftime(pattern: &str) -> Option<String> {
    let letters: Vec<char> = pattern.chars().collect();
    let (mut format, mut is_literal) = (String::new(), false);
    for run in letters.chunk_by(|a, b| a == b) {
        match run[0] {
            // Two quotes are one, and one begins or ends literal text.
            '\'' => {
                format.extend(&run[..run.len() / 2]);
                is_literal ^= run.len() % 2 == 1;
            }
            '%' => format += &"%%".repeat(run.len()),
            letter if letter.is_ascii_alphabetic() && !is_literal => {
                format += field(letter, run.len())?;
            }
            _ => format.extend(run),
        }
    }
    Some(format)
}

fn field(letter: char, length: usize) -> Option<&'static str> {
    Some(match (letter, length) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', 3) => "%3f",
        ('Z' | 'X', _) => "%#z",
        _ => return None,
    })
}
