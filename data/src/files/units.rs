//! Numbers that carry a unit: `-$10.50`, `(4 %)`, `72 kg`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::column::ColumnView;
use super::message::{Message, message, setting};
use super::numbers::is_number;
use super::raw::Notation;
use super::roles::Asked;

/// `36 months` and `60 months` make good categories, but more values than one-hot encoding keeps
/// can only be a quantity.
const MAX_NAMED_AMOUNTS: usize = 32;
const MAX_UNIT_CHARS: usize = 16;

/// Unicode's currency symbols, but for a few of historic scripts.
fn is_currency(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}') || "֏؋৲৳૱௹฿៛﷼﹩＄￠￡￥￦".contains(c)
}

/// A percent sign, or a currency's with the letters of its country, as in `R$`.
fn is_symbol(unit: &str) -> bool {
    let mut sign = unit.trim_start_matches(|c: char| c.is_ascii_uppercase()).chars();
    matches!(unit, "%" | "％") || sign.next().is_some_and(is_currency) && sign.next().is_none()
}

/// Three capitals, as in `USD`.
fn is_currency_code(unit: &str) -> bool {
    unit.len() == 3 && unit.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Where the text on one side of the digits is, if that is all there is beside signs and brackets.
fn locate(cell: &str) -> Option<Range<usize>> {
    let is_digit = |c: char| c.is_ascii_digit() || ('０'..='９').contains(&c);
    let is_part = |c: char| c.is_whitespace() || "+-−().,".contains(c);
    let before = &cell[..cell.find(is_digit)?];
    let after = cell.rsplit(is_digit).next()?;
    let unit_in = |side: &str, offset: usize| {
        let start = offset + side.len() - side.trim_start_matches(is_part).len();
        start..start + side.trim_matches(is_part).len()
    };
    let (prefix, suffix) = (unit_in(before, 0), unit_in(after, cell.len() - after.len()));
    let place = match (&cell[prefix.clone()], &cell[suffix.clone()]) {
        ("", "") => return None,
        ("", _) => suffix,
        (unit, "") if is_symbol(unit) => prefix,
        (unit, "") if is_currency_code(unit) && before.contains(char::is_whitespace) => prefix,
        _ => return None,
    };
    (cell[place.clone()].chars().count() <= MAX_UNIT_CHARS).then_some(place)
}

fn unit_of(cell: &str) -> Option<&str> {
    locate(cell).map(|place| &cell[place])
}

/// The cell without `unit`, if it has it.
pub(super) fn without<'a>(cell: &'a str, unit: Option<&str>) -> Cow<'a, str> {
    match unit.and_then(|unit| locate(cell).filter(|place| cell[place.clone()] == *unit)) {
        Some(place) => [cell[..place.start].trim(), cell[place.end..].trim()].concat().into(),
        None => cell.into(),
    }
}

/// The unit to read the column's numbers without. Unless numbers are asked for, every cell has it.
pub(super) fn shared<'a>(column: &ColumnView<'a>) -> Option<&'a str> {
    if column.asked == Asked::Numbers {
        column.words().find_map(|(word, _)| unit_of(word))?;
        return column.texts().find_map(|(_, cell)| unit_of(cell));
    }
    let unit = unit_of(column.texts().next()?.1)?;
    let has_numerals = column.notation() == Notation::Numerals && column.numbers().next().is_some();
    if has_numerals || !column.words().all(|(word, _)| unit_of(word) == Some(unit)) {
        return None;
    }
    if is_symbol(unit) {
        return Some(unit);
    }
    let is_quantity = column.words().count() > MAX_NAMED_AMOUNTS
        && column.words().all(|(word, _)| is_number(&without(word, Some(unit))));
    is_quantity.then_some(unit)
}

/// Whether the cell is a number with some unit.
pub(super) fn is_amount(cell: &str) -> bool {
    unit_of(cell).is_some_and(|unit| is_number(&without(cell, Some(unit))))
}

/// A warning for a column of categories that mostly holds amounts.
pub(super) fn read_as_categories(column: &ColumnView) -> Option<Message> {
    let (mut amounts, mut by_unit) = (0, HashMap::new());
    for (word, rows) in column.words().filter(|(word, _)| is_amount(word)) {
        amounts += rows;
        *by_unit.entry(unit_of(word)).or_insert(0) += 1;
    }
    // `1st`, `2nd` and `3rd` share no unit.
    let is_shared = by_unit.values().any(|&words| words > 2);
    if !is_shared || 2 * amounts <= column.count_present() {
        return None;
    }
    let (first, _) = column.texts().find(|(_, cell)| is_amount(cell))?;
    let (title, example) = (column.title(), column.shown(first));
    let advice = if by_unit.len() == 1 { "pass " } else { "give them all one unit, and pass " };
    Some(message!(
        "{title} holds numbers with a unit, such as {example}, and is read as categories; to read \
         it as numbers, {advice}",
        setting("numeric", &column.name()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_comes_off_on_either_side_of_a_sign() {
        for (cell, unit, number) in [
            ("-$10.50", "$", "-10.50"),
            ("$ -10.50", "$", "-10.50"),
            ("($10.50)", "$", "(10.50)"),
            ("R$ 1.200,5", "R$", "1.200,5"),
            ("$.50", "$", ".50"),
            ("-10,50 €", "€", "-10,50"),
            ("(4 %)", "%", "(4)"),
            ("USD 7", "USD", "7"),
            ("21.5°C", "°C", "21.5"),
            ("72 kg/m²", "kg/m²", "72"),
        ] {
            assert_eq!((unit_of(cell), &*without(cell, Some(unit))), (Some(unit), number));
        }
        for cell in ["12", "1e5", "(3)", "room 12", "STU12", "$5 each", "$", ""] {
            assert_eq!(unit_of(cell), None, "{cell}");
        }
    }
}
