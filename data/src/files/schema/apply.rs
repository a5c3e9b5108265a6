//! Reads the columns of another table as those of the training file were read.

use super::lookup::{Found, Lookup};
use super::marks::DecimalMarks;
use super::{Contents, Feature, Levels, Naming, NumberStyle, Schema};
use crate::files::column::ColumnView;
use crate::files::error::{Refusal, refusal};
use crate::files::missing::Absence;
use crate::files::numbers::Decimal;
use crate::files::raw::{Declared, RawTable};
use crate::files::roles::Asked;
use crate::files::selection::Selection;
use crate::files::text::{listed, quoted};
use crate::files::{dates, free_text, weights};

/// A schema, matched with the columns of a file whose rows may come in several tables.
pub(in crate::files) struct Applied<'a> {
    schema: &'a Schema,
    /// Where each of the training file's columns is.
    pub places: Vec<Option<usize>>,
    /// For each feature. One of numbers has no levels.
    pub lookups: Vec<Lookup>,
    classes: Lookup,
    marks: DecimalMarks,
    /// For each column of dates, the format that its first dates were found to have.
    date_formats: Vec<Option<String>>,
}

/// A number for each row, with NaN for a gap.
pub(in crate::files) struct Coded {
    pub values: Vec<f64>,
    /// The rows of a category that the training file lacks. They have the number after its last.
    pub unseen: Vec<usize>,
}

impl<'a> Applied<'a> {
    /// Refuses a table that lacks a column which a model reads.
    pub(in crate::files) fn new(
        schema: &'a Schema,
        table: &RawTable,
        places: Vec<Option<usize>>,
    ) -> Result<Self, Refusal> {
        // A sparse file does not mention a feature that is zero throughout.
        let is_zero = |column| {
            let feature = schema.features.binary_search_by_key(&column, |it| it.column);
            schema.first_index.and(table.first_index).is_some()
                && feature
                    .is_ok_and(|at| matches!(schema.features[at].contents, Contents::Numbers(_)))
        };
        let lacking: Vec<_> =
            schema.inputs().filter(|&at| places[at].is_none() && !is_zero(at)).collect();
        if !lacking.is_empty() {
            return Err(schema.lacks(&lacking));
        }
        for column in schema.inputs() {
            places[column].map(|place| require_usable(table, place)).transpose()?;
        }
        let lookup = |levels: &Levels, column: usize| {
            let declared = places[column].map(|place| &table.columns[place].declared);
            Lookup::new(levels, declared.unwrap_or(&Declared::Nothing), &schema.options)
        };
        let of_feature = |Feature { column, contents, .. }: &Feature| match contents {
            Contents::Categories(levels) | Contents::Text(levels) => lookup(levels, *column),
            Contents::Numbers(_) => lookup(&Levels::default(), *column),
        };
        Ok(Self {
            schema,
            lookups: schema.features.iter().map(of_feature).collect(),
            classes: lookup(&schema.target.levels, schema.target.column),
            marks: DecimalMarks::new(table.point_may_group == schema.point_may_group),
            date_formats: vec![None; schema.dates.len()],
            places,
        })
    }

    /// Comes before any column of `rows` is read.
    pub(in crate::files) fn survey(&mut self, rows: &mut Selection) {
        for Feature { column, contents, .. } in &self.schema.features {
            if let (Contents::Numbers(style), Ok(column)) =
                (contents, self.view(rows, *column, Asked::Numbers))
            {
                self.marks.survey(&column, style);
            }
        }
        rows.marks_shown.clone_from(&self.marks.shown);
    }

    /// The data set's column `at`.
    pub(in crate::files) fn feature(
        &mut self,
        rows: &Selection,
        at: usize,
    ) -> Result<Coded, Refusal> {
        let (feature, lookup) = (&self.schema.features[at], &self.lookups[at]);
        let gap = |why| match why {
            Absence::Blank if feature.blank_is_zero => 0.0,
            Absence::Null if feature.null_is_zero => 0.0,
            _ => f64::NAN,
        };
        let mut unseen = Vec::new();
        let values = match &feature.contents {
            _ if self.places[feature.column].is_none() => vec![0.0; rows.rows.len()],
            // No model reads it as categories.
            Contents::Text(_) if lookup.count() == 0 => vec![f64::NAN; rows.rows.len()],
            Contents::Numbers(style) => {
                let column = self.view(rows, feature.column, Asked::Numbers)?;
                let mut values = self.marks.numbers(&column, style)?;
                if feature.blank_is_zero {
                    for (row, value) in values.iter_mut().enumerate() {
                        *value = column.absence(row).map_or(*value, gap);
                    }
                }
                values
            }
            Contents::Categories(_) | Contents::Text(_) => {
                let column = self.view(rows, feature.column, lookup.asked())?;
                let mut find = column.memoized(|row| lookup.cell(&column, row));
                let value = |row| match find(row) {
                    Found::Level(level) => level.into(),
                    Found::Gap(why) => gap(why),
                    Found::Unseen => {
                        unseen.push(row);
                        lookup.count().into()
                    }
                };
                (0..column.len()).map(value).collect()
            }
        };
        Ok(Coded { values, unseen })
    }

    /// The free text that the data set's column `at` stands in for.
    pub(in crate::files) fn text(
        &self,
        rows: &Selection,
        at: usize,
    ) -> Result<Vec<String>, Refusal> {
        Ok(free_text::values(&self.view(rows, self.schema.features[at].column, Asked::Nothing)?))
    }

    /// Seconds since 1970. The training file's format gives way to one that the user or this file
    /// states. Dates that fit neither are tried in `fallback`, and in those that cannot be mistaken.
    pub(in crate::files) fn dates(
        &mut self,
        rows: &Selection,
        at: usize,
        fallback: Option<&str>,
    ) -> Result<Vec<f64>, Refusal> {
        let (column, known) = &self.schema.dates[at];
        let column = self.view(rows, *column, Asked::Numbers)?;
        let formats = match (&self.date_formats[at], column.declared()) {
            (Some(format), _) | (_, Declared::Dates(Some(format))) => vec![format.as_str()],
            _ => (rows.options.date_format.iter().chain([known]).map(String::as_str))
                .chain(fallback)
                .chain(dates::UNMISTAKABLE)
                .collect(),
        };
        let (seconds, format) = dates::seconds_in(&column, &formats)?;
        if column.present().next().is_some() {
            self.date_formats[at] = Some(format);
        }
        Ok(seconds)
    }

    /// Each row's class. Those of a class that the training file lacks have NaN, too.
    pub(in crate::files) fn labels(&mut self, rows: &Selection) -> Result<Coded, Refusal> {
        let target = &self.schema.target;
        let (class, mut unseen) = (|level: usize| f64::from(target.classes[level]), Vec::new());
        if let (Some(style), Some(threshold)) = (&target.numbers, self.schema.options.threshold) {
            let side = |x: f64| if x.is_nan() { x } else { class(usize::from(x >= threshold)) };
            let values = self.numbers(rows, target.column, style)?.into_iter().map(side).collect();
            return Ok(Coded { values, unseen });
        }
        let column = self.view(rows, target.column, self.classes.asked())?;
        let number = |text: &str| Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text));
        let numbers: Vec<_> = target.levels.spellings.iter().map(|text| number(text)).collect();
        let by_number = |row: usize| {
            let own = number(&column.spelling(row))
                .filter(|_| target.levels.naming == Naming::Guessed)?;
            numbers.iter().position(|&known| known == Some(own))
        };
        let mut find = column.memoized(|row| self.classes.cell(&column, row));
        let value = |row| match find(row) {
            Found::Level(level) => class(level as usize),
            Found::Gap(_) => f64::NAN,
            Found::Unseen => by_number(row).map(class).unwrap_or_else(|| {
                unseen.push(row);
                f64::NAN
            }),
        };
        Ok(Coded { values: (0..column.len()).map(value).collect(), unseen })
    }

    /// `None` unless both files have weights.
    pub(in crate::files) fn weights(
        &mut self,
        rows: &Selection,
    ) -> Result<Option<Vec<f64>>, Refusal> {
        let weight =
            self.schema.weight.as_ref().filter(|(column, _)| self.places[*column].is_some());
        let Some((column, style)) = weight else { return Ok(None) };
        let numbers = self.numbers(rows, *column, style)?;
        weights::in_range(&self.view(rows, *column, Asked::Numbers)?, numbers).map(Some)
    }

    fn numbers(
        &mut self,
        rows: &Selection,
        column: usize,
        style: &NumberStyle,
    ) -> Result<Vec<f64>, Refusal> {
        let column = self.view(rows, column, Asked::Numbers)?;
        self.marks.numbers(&column, style)
    }

    /// The training file's `column`, among the new rows.
    pub(in crate::files) fn view<'r>(
        &self,
        rows: &'r Selection,
        column: usize,
        asked: Asked,
    ) -> Result<ColumnView<'r>, Refusal> {
        let place = self.places[column].ok_or_else(|| self.schema.lacks(&[column]))?;
        require_usable(&rows.table, place)?;
        Ok(ColumnView::taken_for(asked, rows, place, &rows.rows))
    }
}

pub(super) fn require_usable(table: &RawTable, place: usize) -> Result<(), Refusal> {
    if table.columns[place].declared != Declared::Unusable {
        return Ok(());
    }
    Err(refusal!(
        Unsupported,
        "its column ",
        quoted(&table.name(place)),
        " holds neither numbers nor text"
    ))
}

impl Schema {
    pub(in crate::files) fn lacks(&self, columns: &[usize]) -> Refusal {
        let names = listed(columns.iter().map(|&column| quoted(&self.names[column])));
        let (noun, them) = if columns.len() == 1 { ("column", "it") } else { ("columns", "them") };
        refusal!(Malformed, "it lacks the training file's {noun} {names}; add {them}")
    }
}
