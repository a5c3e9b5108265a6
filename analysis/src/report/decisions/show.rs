//! Reliability diagrams, a measure against the threshold, and the hardest rows.

use super::{Decisions, OfModel};
use crate::chart::{Ink, Palette, Plot, Scale};
use crate::diagnosis::MAX_SOURCES;
use crate::page::{Block, Figure};
use crate::quantity::Quantity;
use crate::text_table::TextTable;
use crate::words::{capital, count, list, number, optional, percent, score, short};

/// Of several files, each is folded away.
pub(in crate::report) fn blocks(files: &[Decisions], palette: &Palette) -> Vec<Block> {
    if let [only] = files {
        return only.blocks(palette);
    }
    let folded = |(place, file): (usize, &Decisions)| {
        Block::folded(&format!("decisions-{place}"), &file.source, file.blocks(palette))
    };
    let which = match files.len() {
        MAX_SOURCES => format!("the first {MAX_SOURCES} data sets"),
        _ => "each data set".to_owned(),
    };
    let contents = format!(
        "For {which}: whether the probabilities can be trusted, what another threshold would do, and \
         the rows that most models get wrong."
    );
    let contents = (!files.is_empty()).then_some(Block::Text(contents));
    contents.into_iter().chain((1..).zip(files).map(folded)).collect()
}

impl Decisions {
    fn blocks(&self, palette: &Palette) -> Vec<Block> {
        let shown = palette.in_order(&self.models, |of| &of.model);
        let figures = [self.reliability(&shown), self.by_threshold(&shown)];
        Block::figures(figures.into_iter().flatten()).into_iter().chain(self.hard_rows()).collect()
    }

    fn reliability(&self, shown: &[(&OfModel, Ink)]) -> Option<Figure> {
        let drawn = || shown.iter().filter(|(of, _)| !of.reliability.is_empty());
        let (best, _) =
            drawn().min_by(|a, b| a.0.reliability_gap.total_cmp(&b.0.reliability_gap))?;
        let [stated, observed] = match &self.classes[..] {
            [_, positive] => {
                [format!("Probability given to {positive}"), format!("Share that is {positive}")]
            }
            _ => ["Probability of the likeliest class", "Share that is of that class"]
                .map(String::from),
        };
        let title = format!("Reliability on {}", self.source);
        let mut plot = Plot::new(&title, Scale::shares(&stated), Scale::shares(&observed));
        plot.guide(Ink::NEUTRAL, &[[0.0, 0.0], [1.0, 1.0]]);
        for (of, ink) in drawn() {
            let points: Vec<_> = of.reliability.iter().map(|&point| (point, None)).collect();
            plot.estimates(&of.model, *ink, 0.0, &points);
        }
        let reading = format!(
            "Probabilities that can be taken at face value lie on the diagonal; those of {} come \
             nearest, {} off on average. Bins of few rows are not drawn.",
            best.model,
            score(best.reliability_gap)
        );
        Some(Figure { chart: plot.finish(), reading })
    }

    fn by_threshold(&self, shown: &[(&OfModel, Ink)]) -> Option<Figure> {
        let points =
            || shown.iter().flat_map(|(of, _)| of.by_threshold.iter().map(move |&at| (of, at)));
        let (sign, label) = (Quantity::from(self.metric).sign(), capital(self.metric.label()));
        let (best, [at, peak]) =
            points().max_by(|a, b| (sign * a.1[1]).total_cmp(&(sign * b.1[1])))?;
        let x = Scale::shares(&format!(
            "Probability above which a row is called {}",
            self.classes.last()?
        ));
        let y = Scale::linear(&label, points().map(|(_, [_, y])| y));
        let mut plot =
            Plot::new(&format!("{label} against the threshold on {}", self.source), x, y);
        let mut reading = format!(
            "The best point is that of {} at {}, with {}; as it is picked on the test rows, it flatters.",
            best.model,
            short(at),
            score(peak)
        );
        if let Some(even) = self.threshold_by_costs {
            plot.guide(Ink::NEUTRAL, &[[even, f64::MIN], [even, f64::MAX]]);
            reading +=
                &format!(" True probabilities would do best at the upright line, {}.", short(even));
        }
        for (of, ink) in shown {
            plot.line(&of.model, *ink, &of.by_threshold);
        }
        Some(Figure { chart: plot.finish(), reading })
    }

    fn hard_rows(&self) -> Vec<Block> {
        let tested = count(self.rows_tested, "tested row");
        if self.hardest_rows.is_empty() {
            return vec![Block::Text(format!("Of the {tested}, most models get none wrong."))];
        }
        let of_classes =
            self.classes.iter().zip(&self.hard_rows_by_class).filter(|&(_, &rows)| rows > 0);
        let of_classes = list(
            of_classes.map(|(class, rows)| format!("{} of class {class:?}", number(rows))),
            "and",
        );
        let text = format!(
            "Of the {tested}, {} wrong in most predictions: {of_classes}. The table has the hardest of \
             each class, whose labels are worth checking. Rows count from the first below the header.",
            match self.hard_rows_by_class.iter().sum::<usize>() {
                1 => "1 is".to_owned(),
                rows => format!("{} are", number(rows)),
            }
        );
        let header =
            ["Row", "Class", "Taken for", "Predictions wrong", "Mean probability of its class"];
        let title = format!("Rows of {} that most models get wrong", self.source);
        let mut table = TextTable::new(title, header).text_columns(3);
        for hard in &self.hardest_rows {
            table.push([
                hard.row.to_string(),
                hard.label.clone(),
                hard.predicted.clone(),
                percent(hard.wrong),
                optional(hard.probability, score),
            ]);
        }
        vec![Block::Text(text), Block::Table(format!("source-{}-hard-rows", self.source), table)]
    }
}
