//! Reads a column as numbers. Stored numbers are taken as they are, and only text is parsed.

use std::collections::HashSet;

use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::message::{message, option, setting};
use super::notes::Notes;
use super::numbers::{Decimal, MarkEvidence, is_whole};
use super::raw::{Cell, Declared, Entry, Notation, StoredValue};
use super::roles::Asked;
use super::selection::Selection;
use super::text::{quoted, trim};
use super::units;

/// The marks that some column's text shows beyond doubt.
pub(super) fn marks_shown(selection: &Selection) -> Vec<Decimal> {
    let (mut marks, mut stores_fractions) = (Vec::new(), false);
    for index in 0..selection.table.columns.len() {
        let column = selection.column(index);
        if let MarkEvidence::Shows(mark) = evidence(&column, units::shared(&column))
            && !marks.contains(&mark)
        {
            marks.push(mark);
        }
        stores_fractions = stores_fractions || stores_a_fraction(&column);
    }
    // Text that a spreadsheet left among its numbers is most often written with a point.
    if marks.is_empty() && stores_fractions { vec![Decimal::Point] } else { marks }
}

fn stores_a_fraction(column: &ColumnView) -> bool {
    let is_fraction = |stored| matches!(stored, StoredValue::Number(number) if !is_whole(number));
    column.entries(None).any(|(entry, _)| is_fraction(entry.stored))
        || matches!(column.notation(), Notation::Singles | Notation::Doubles)
            && column.numbers().any(|(_, number)| !is_whole(number))
}

pub(super) fn evidence(column: &ColumnView, unit: Option<&str>) -> MarkEvidence {
    let of_text = |row, text| MarkEvidence::of_cell(row, &units::without(trim(text), unit));
    if column.all_marks().is_empty()
        && column.words().all(|(word, _)| of_text(0, word) == MarkEvidence::Indifferent)
    {
        return MarkEvidence::Indifferent;
    }
    let of_row = column.memoized(|row| match column.cell(row) {
        Cell::Number(_) => MarkEvidence::of_numeral(row, column.marks(row)),
        Cell::Entry(_) if column.stored(row) == StoredValue::Text => of_text(row, column.text(row)),
        Cell::Entry(_) => MarkEvidence::Indifferent,
    });
    MarkEvidence::of_all(column.present().map(of_row))
}

pub(super) fn decimal_mark(column: &ColumnView, unit: Option<&str>) -> Result<Decimal, Refusal> {
    let Selection { table, decimal, marks_shown, .. } = column.selection;
    let is_declared = *column.declared() == Declared::Numbers;
    match (*decimal, evidence(column, unit), &marks_shown[..]) {
        (Some(mark), ..) if !is_declared => Ok(mark),
        (_, MarkEvidence::Shows(mark), _) => Ok(mark),
        (_, MarkEvidence::Indifferent, _) => Ok(Decimal::Point),
        (_, MarkEvidence::Ambiguous(row), _)
            if !table.point_may_group && !column.text(row).contains(',') =>
        {
            Ok(Decimal::Point)
        }
        (Some(mark), ..) | (_, _, &[mark]) => Ok(mark),
        (None, MarkEvidence::Ambiguous(row), _) => Err(refusal!(
            Ambiguous,
            column.place(row),
            ": ",
            column.shown(row),
            " may have decimals or be thousands; pass ",
            setting("decimal", "."),
            " or ",
            setting("decimal", ","),
        )),
    }
}

/// The decimal mark of a column that has been read as numbers, unless its file gives no sign of one.
pub(super) fn known_mark(column: &ColumnView, unit: Option<&str>) -> Option<Decimal> {
    let Selection { decimal, marks_shown, .. } = column.selection;
    match (evidence(column, unit), &marks_shown[..]) {
        (MarkEvidence::Indifferent, &[shown]) => decimal.or(Some(shown)),
        (MarkEvidence::Indifferent, _) => *decimal,
        _ => decimal_mark(column, unit).ok(),
    }
}

/// A column's numbers, and how its text was read.
pub(super) struct ParsedNumbers<'a> {
    /// NaN where there is none.
    pub values: Vec<f64>,
    mark: Decimal,
    unit: Option<&'a str>,
}

impl<'a> ParsedNumbers<'a> {
    /// `None` for a column of words.
    /// Words among numbers are an error: taking the column for categories would hide a typo.
    pub(super) fn read(column: &ColumnView<'a>) -> Result<Option<Self>, Refusal> {
        let unit = units::shared(column);
        let mark = decimal_mark(column, unit)?;
        let must_be_numeric =
            column.asked == Asked::Numbers || *column.declared() == Declared::Numbers;
        let is_word = |(entry, _)| number_in(entry, mark, unit).is_none();
        let has_only_words = column.numbers().next().is_none()
            && column.entries(None).next().is_some()
            && column.entries(None).all(is_word);
        if has_only_words && !must_be_numeric {
            return Ok(None);
        }
        let (values, words) = parse(column, mark, unit);
        let Some(&stray) = words.first() else { return Ok(Some(Self { values, mark, unit })) };
        let numbers: Vec<_> =
            values.iter().filter(|x| x.is_finite()).map(|x| x.to_bits()).collect();
        let distinct_words: HashSet<_> = words.iter().map(|&row| column.spelling(row)).collect();
        let is_numeric = must_be_numeric
            || numbers.len() > words.len()
            || numbers.iter().collect::<HashSet<_>>().len() > distinct_words.len().max(3);
        if is_numeric { Err(stray_word(column, stray, numbers.len())) } else { Ok(None) }
    }

    /// The values, once the guesses behind them are noted.
    pub(super) fn noted(self, column: &ColumnView, notes: &mut Notes) -> Vec<f64> {
        let has = |character| {
            let mark = if character == '.' { Decimal::Point } else { Decimal::Comma };
            column.words().any(|(word, _)| word.contains(character))
                || column.all_marks().has(mark)
                    && column.numbers().any(|(row, _)| column.marks(row).has(mark))
        };
        let choice = match self.mark {
            _ if column.selection.decimal.is_some() => None,
            Decimal::Comma if has(',') => Some("a decimal comma"),
            Decimal::Comma if has('.') => Some("a point between thousands"),
            Decimal::Point if has(',') => Some("a comma between thousands"),
            Decimal::Point
                if column.selection.table.point_may_group
                    && matches!(evidence(column, self.unit), MarkEvidence::Ambiguous(_)) =>
            {
                Some("a decimal point")
            }
            Decimal::Point | Decimal::Comma => None,
        };
        if let Some(choice) = choice {
            notes.guess_for(column.name(), choice, option("decimal"));
        }
        if let Some(unit) = self.unit.filter(|_| column.asked == Asked::Nothing) {
            let choice = format!("numbers with the unit {}", quoted(unit));
            notes.guess_for(column.name(), choice, option("categorical"));
        }
        self.values
    }
}

/// Each row's number or NaN, and the rows that hold something else, which are infinite.
pub(super) fn parse(
    column: &ColumnView,
    mark: Decimal,
    unit: Option<&str>,
) -> (Vec<f64>, Vec<usize>) {
    const WORD: f64 = f64::INFINITY;
    let has_words = std::cell::Cell::new(false);
    let value = |entry: Entry| {
        number_in(entry, mark, unit).unwrap_or_else(|| {
            has_words.set(true);
            WORD
        })
    };
    let mut values = column.values(value);
    // A numeral with the other mark is a thousand times what it seemed, or no number at all.
    if column.all_marks().has(mark.other()) {
        for (row, _) in column.numbers().filter(|&(row, _)| column.marks(row).has(mark.other())) {
            values[row] = value(Entry { text: column.text(row), stored: StoredValue::Text });
        }
    }
    let rows = if has_words.get() { values.len() } else { 0 };
    let words = (0..rows).filter(|&row| values[row] == WORD).collect();
    (values, words)
}

fn number_in(entry: Entry, mark: Decimal, unit: Option<&str>) -> Option<f64> {
    let number = match entry.stored {
        StoredValue::Number(number) => Some(number),
        _ => mark.parse(&units::without(trim(entry.text), unit)),
    };
    number.filter(|number| number.is_finite())
}

fn stray_word(column: &ColumnView, row: usize, numbers: usize) -> Refusal {
    let (place, word, name) = (column.place(row), column.shown(row), column.name());
    let values = column.count_present();
    let unlike = match numbers {
        0 => message!(""),
        _ => message!(", unlike {numbers} of the column's {values} values"),
    };
    let as_numbers = if units::is_amount(column.text(row)) && column.asked != Asked::Numbers {
        message!(setting("numeric", &name), " if all are in its unit, ")
    } else {
        message!("")
    };
    refusal!(
        InvalidValue,
        "{place}: {word} is not a finite number",
        unlike,
        "; correct it, or pass ",
        setting("missing", &column.spelling(row)),
        " if it means no value, ",
        as_numbers,
        setting("categorical", &name),
        " or ",
        setting("drop", &name),
    )
}
