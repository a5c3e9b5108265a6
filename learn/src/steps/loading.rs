//! A fitted encoder to its stored form, and back.

use super::encoder::{ColumnEncoding, Encoder};
use super::encoding::NumberEncoding;
use super::{evidence, hash, native, one_hot, target};
use crate::Result;
use crate::stored::{self, Encoding, Source, TableShape, misfit, require};

impl Encoder {
    pub(crate) fn stored(&self) -> stored::Encoder {
        let column = |encoding: &ColumnEncoding| match *encoding {
            ColumnEncoding::Numeric(NumberEncoding { fill, scaling, was_empty }) => {
                Encoding::Number { fill, scaling, was_empty }
            }
            ColumnEncoding::Categorical(ref encoding) => encoding.stored(),
        };
        stored::Encoder {
            columns: self.sources.iter().copied().zip(self.columns.iter().map(column)).collect(),
            texts: self.texts.iter().map(|(at, encoding)| (*at, encoding.stored())).collect(),
            marked: self.marked.clone(),
        }
    }
}

impl stored::Encoder {
    pub(crate) fn load(self, table: TableShape) -> Result<Encoder> {
        let (sources, encodings): (Vec<_>, Vec<_>) = self.columns.into_iter().unzip();
        let width = table.categories.len();
        let is_in_place = |(at, source): (usize, &Source)| match *source {
            Source::Table(column) => column == at,
            Source::Date(..) => at >= width,
        };
        let exists = |source: &Source| match *source {
            Source::Table(column) => column < width,
            Source::Date(column, _) => column < table.dates,
        };
        let are_in_place = sources.len() >= width && sources.iter().enumerate().all(is_in_place);
        let all_exist = sources.iter().chain(&self.marked).all(exists)
            && self.texts.iter().all(|&(at, _)| at < table.texts);
        require(are_in_place && all_exist, "the columns that a model reads")?;

        let column = |(source, encoding): (&Source, Encoding)| match *source {
            Source::Table(column) => encoding.of_column(table.categories[column]),
            Source::Date(_, part) => encoding.of_column(part.categories()),
        };
        let text = |(at, encoding): (usize, Encoding)| Ok((at, encoding.of_text()?));
        Ok(Encoder {
            columns: sources.iter().zip(encodings).map(column).collect::<Result<_>>()?,
            texts: self.texts.into_iter().map(text).collect::<Result<_>>()?,
            sources,
            marked: self.marked,
        })
    }
}

impl Encoding {
    /// For a column of so many categories, or else of numbers.
    fn of_column(self, categories: Option<usize>) -> Result<ColumnEncoding> {
        use ColumnEncoding::{Categorical, Numeric};
        Ok(match (self, categories) {
            (Self::Number { fill, scaling, was_empty }, None) => {
                Numeric(NumberEncoding { fill, scaling, was_empty })
            }
            (Self::OneHot(kept), Some(_)) => Categorical(one_hot::load(kept)),
            (Self::Codes(coded), Some(count)) => Categorical(native::load(coded, count)?),
            (Self::Shares { shares, scalings }, Some(count)) => {
                Categorical(target::load(shares, scalings, count)?)
            }
            _ => return Err(misfit("a column's encoding")),
        })
    }

    fn of_text(self) -> Result<Box<dyn super::encoding::Encoding<str>>> {
        match self {
            Self::WordCounts(words) => hash::load(words),
            Self::WordSums { words, terms, scalings } => evidence::load(words, terms, scalings),
            _ => Err(misfit("a text's encoding")),
        }
    }
}
