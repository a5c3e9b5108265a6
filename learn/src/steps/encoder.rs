//! The steps once they are fitted: from a row of a table to its features.

use ndarray::{Array2, ArrayView2, s};

use super::columns::{CategoricalColumn, ColumnSummary, FittingRows, TextColumn};
use super::encoding::{Category, Encoding, FittedEncoding, NumberEncoding, category};
use super::numbers::NumberRun;
use super::source::{Source, sources, summarise};
use super::{NumericColumn, Steps};
use crate::examples::{check_cells, check_finite, too_large};
use crate::simd::vectorized;
use crate::{Error, Extras, Result, select_rows};

/// Rows whose features are checked at once, while they are in the cache.
const BATCH: usize = 64;

/// The features of `rows`. Without an encoder they are the columns as they stand.
pub(crate) fn encode(
    encoder: Option<&Encoder>,
    x: ArrayView2<f64>,
    extras: Extras,
    rows: &[usize],
) -> Result<Array2<f64>> {
    if let Some(encoder) = encoder {
        return encoder.encode(x, extras, rows);
    }
    let table = select_rows(x, rows);
    check_finite(table.as_slice().unwrap_or_default())?;
    Ok(table)
}

/// Its features are those of the columns, then those of the texts, then the marks of gaps.
pub(crate) struct Encoder {
    pub(super) sources: Vec<Source>,
    /// One for each source.
    pub(super) columns: Vec<ColumnEncoding>,
    /// Each with the number of its text column.
    pub(super) texts: Vec<(usize, Box<dyn Encoding<str>>)>,
    pub(super) marked: Vec<Source>,
}

pub(super) enum ColumnEncoding {
    Numeric(NumberEncoding),
    Categorical(Box<dyn Encoding<Category>>),
}

impl ColumnEncoding {
    fn width(&self) -> usize {
        match self {
            Self::Numeric(_) => 1,
            Self::Categorical(encoding) => encoding.width(),
        }
    }
}

/// Columns that are encoded in one go.
enum Part<'a> {
    Run(NumberRun),
    Single(Source, &'a ColumnEncoding),
}

/// Counts features as they are laid out, and notes where those made out of fold belong.
#[derive(Default)]
struct Layout {
    width: usize,
    out_of_fold: Vec<(usize, Array2<f64>)>,
}

impl Layout {
    fn place<V: ?Sized>(&mut self, fitted: FittedEncoding<V>) -> Box<dyn Encoding<V>> {
        self.out_of_fold.extend(fitted.out_of_fold.map(|features| (self.width, features)));
        self.width += fitted.encoding.width();
        fitted.encoding
    }
}

impl Encoder {
    /// Reads the rows of `fitting` and no others, and also gives the features to train on; but
    /// none if they are the rows as they stand and the caller `can_pick` those.
    pub(crate) fn fit(
        steps: Steps,
        categories: &[Option<usize>],
        x: ArrayView2<f64>,
        extras: Extras,
        fitting: &FittingRows,
        can_pick: bool,
    ) -> Result<(Self, Option<Array2<f64>>)> {
        let (rows, scale) = (fitting.rows, steps.scale);
        let (sources, categories) = sources(categories, extras.dates.len(), steps.date_parts);
        let mut this = Self { sources, columns: Vec::new(), texts: Vec::new(), marked: Vec::new() };
        this.check_columns(x, extras)?;
        let summaries = summarise(&this.sources, &categories, x, extras, rows);

        let mut layout = Layout::default();
        for (&source, summary) in this.sources.iter().zip(&summaries) {
            let values = &|| rows.iter().map(|&row| source.value(&x, &extras, row)).collect();
            this.columns.push(match *summary {
                ColumnSummary::Numeric(moments) => {
                    layout.width += 1;
                    let column = NumericColumn { moments, rows: rows.len(), values };
                    ColumnEncoding::Numeric(NumberEncoding::fit(steps.impute, scale, &column))
                }
                ColumnSummary::Categorical(ref counts) => {
                    let column = CategoricalColumn { counts, values, fitting, scale };
                    ColumnEncoding::Categorical(layout.place((steps.encode)(&column)?))
                }
            });
            // A date's parts all have the same gaps.
            let is_marked = |marked: &Source| matches!((marked, source), (Source::Date(a, _), Source::Date(b, _)) if *a == b);
            if steps.marks_gaps
                && (1..rows.len()).contains(&summary.present())
                && !this.marked.last().is_some_and(is_marked)
            {
                this.marked.push(source);
            }
        }
        for (at, texts) in extras.texts.iter().enumerate() {
            let values = rows.iter().map(|&row| texts[row].as_str()).collect();
            let column = TextColumn { values, text_columns: extras.texts.len(), fitting, scale };
            for fitted in (steps.text)(&column)? {
                this.texts.push((at, layout.place(fitted)));
            }
        }

        if can_pick && this.changes_nothing(x.ncols(), rows.len(), &summaries) {
            return Ok((this, None));
        }
        let mut features = this.encode(x, extras, rows)?;
        for (first, out_of_fold) in layout.out_of_fold {
            features.slice_mut(s![.., first..first + out_of_fold.ncols()]).assign(&out_of_fold);
        }
        Ok((this, Some(features)))
    }

    /// Whether the features of the rows that `summaries` describe are their `columns`, bit for bit.
    fn changes_nothing(&self, columns: usize, rows: usize, summaries: &[ColumnSummary]) -> bool {
        let stays = |column: (&ColumnEncoding, &ColumnSummary)| match column {
            (ColumnEncoding::Numeric(number), &ColumnSummary::Numeric(moments)) => {
                number.changes_nothing(moments, rows)
            }
            _ => false,
        };
        let has_others = !(self.texts.is_empty() && self.marked.is_empty());
        let columns_stay = self.columns.iter().zip(summaries).all(stays);
        columns > 0 && self.sources.len() == columns && !has_others && columns_stay
    }

    fn encode(&self, x: ArrayView2<f64>, extras: Extras, rows: &[usize]) -> Result<Array2<f64>> {
        self.check_columns(x, extras)?;
        let width = self.feature_kinds().count();
        if width == 0 {
            // Every column is dropped. On one constant feature a learner finds the classes' shares.
            return Ok(Array2::zeros((rows.len(), 1)));
        }
        check_cells(rows.len(), width, "encoding", "drop some categorical or text columns")?;
        let (mut features, parts) = (Vec::with_capacity(rows.len() * width), self.parts());
        for batch in rows.chunks(BATCH) {
            let start = features.len();
            let has_infinity = vectorized(
                #[inline(always)]
                || {
                    for &row in batch {
                        self.encode_row(&parts, &x, &extras, row, &mut features);
                    }
                    features[start..].iter().fold(false, |found, value| found | value.is_infinite())
                },
            );
            if has_infinity {
                return Err(too_large());
            }
        }
        Array2::from_shape_vec((rows.len(), width), features).map_err(Error::failed)
    }

    #[inline(always)]
    fn encode_row(
        &self,
        parts: &[Part],
        x: &ArrayView2<f64>,
        extras: &Extras,
        row: usize,
        features: &mut Vec<f64>,
    ) {
        let value = |source: &Source| source.value(x, extras, row);
        for part in parts {
            match part {
                Part::Run(run) => run.encode(x, row, features),
                Part::Single(source, ColumnEncoding::Numeric(encoding)) => {
                    features.push(encoding.encode(value(source)));
                }
                Part::Single(source, ColumnEncoding::Categorical(encoding)) => {
                    encoding.encode(&category(value(source)), features);
                }
            }
        }
        for (column, encoding) in &self.texts {
            encoding.encode(&extras.texts[*column][row], features);
        }
        for source in &self.marked {
            features.push(f64::from(value(source).is_nan()));
        }
    }

    fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        for (&source, encoding) in self.sources.iter().zip(&self.columns) {
            match (source, encoding) {
                (Source::Table(column), ColumnEncoding::Numeric(number)) if !number.was_empty => {
                    let earlier = parts.pop_if(|part| matches!(part, Part::Run(_)));
                    let mut run = if let Some(Part::Run(run)) = earlier {
                        run
                    } else {
                        NumberRun::at(column)
                    };
                    run.push(number);
                    parts.push(Part::Run(run));
                }
                _ => parts.push(Part::Single(source, encoding)),
            }
        }
        parts
    }

    /// The features that are made from each of `table` columns, then of `dates`, then of `texts`.
    pub(crate) fn features_by_column(&self, [table, dates, texts]: [usize; 3]) -> Vec<Vec<usize>> {
        let place = |source: &Source| match *source {
            Source::Table(column) => column,
            Source::Date(column, _) => table + column,
        };
        let columns =
            self.sources.iter().map(place).zip(self.columns.iter().map(ColumnEncoding::width));
        let words = self.texts.iter().map(|(text, it)| (table + dates + text, it.width()));
        let marks = self.marked.iter().map(|source| (place(source), 1));
        let (mut features, mut next) = (vec![Vec::new(); table + dates + texts], 0..);
        for (column, width) in columns.chain(words).chain(marks) {
            features[column].extend(next.by_ref().take(width));
        }
        features
    }

    fn check_columns(&self, x: ArrayView2<f64>, extras: Extras) -> Result<()> {
        let lacking = self.sources.iter().find_map(|source| match *source {
            Source::Table(column) => (column >= x.ncols()).then_some(("table", column)),
            Source::Date(column, _) => (column >= extras.dates.len()).then_some(("date", column)),
        });
        let lacking_text = self.texts.iter().find(|(column, _)| *column >= extras.texts.len());
        match lacking.or(lacking_text.map(|&(column, _)| ("text", column))) {
            Some((kind, column)) => Err(Error::Failed(format!(
                "the model reads {kind} column {}, which these rows lack",
                column + 1
            ))),
            None => Ok(()),
        }
    }

    /// The number of features. Where every column is dropped, a constant one stands in.
    pub(crate) fn width(&self) -> usize {
        self.feature_kinds().count().max(1)
    }

    /// As [`crate::Metadata::categories`].
    pub(crate) fn categories(&self) -> Vec<Option<usize>> {
        let has_codes = self.feature_kinds().any(|codes| codes.is_some());
        if has_codes { self.feature_kinds().collect() } else { Vec::new() }
    }

    /// As [`crate::Metadata::coded`].
    pub(crate) fn coded(&self) -> Vec<Vec<usize>> {
        let coded = |(source, encoding): (&Source, &ColumnEncoding)| match (source, encoding) {
            (Source::Date(..), _) => None,
            (_, ColumnEncoding::Numeric(_)) => Some(Vec::new()),
            (_, ColumnEncoding::Categorical(it)) => Some(it.coded().unwrap_or_default().to_vec()),
        };
        self.sources.iter().zip(&self.columns).map_while(coded).collect()
    }

    /// For each feature, its number of codes, or `None` if it is a number.
    fn feature_kinds(&self) -> impl Iterator<Item = Option<usize>> {
        let columns = self.columns.iter().map(|encoding| match encoding {
            ColumnEncoding::Numeric(_) => (None, 1),
            ColumnEncoding::Categorical(encoding) => {
                (encoding.coded().map(<[_]>::len), encoding.width())
            }
        });
        let texts = self.texts.iter().map(|(_, encoding)| (None, encoding.width()));
        let runs = columns.chain(texts).chain([(None, self.marked.len())]);
        runs.flat_map(|(codes, width)| std::iter::repeat_n(codes, width))
    }
}
