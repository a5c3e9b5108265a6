//! A page's tables and charts as files for a paper.

use std::collections::{BTreeSet, HashSet};

use super::{Block, Page};
use crate::chart::is_in_font;
use crate::latex;
use crate::words::{in_ascii, list, shorten_to};

/// Leaves room for a prefix and an ending within the 255 bytes of a file's name.
const MAX_STEM: usize = 100;

/// Hands out names that suit a file, a LaTeX label and an HTML id, and never the same one twice.
#[derive(Default)]
pub(crate) struct Stems(HashSet<String>);

impl Stems {
    pub(crate) fn of(&mut self, text: &str) -> String {
        let ascii = text.chars().map(in_ascii).collect::<String>().to_lowercase();
        let ascii = shorten_to(&ascii, MAX_STEM);
        let words = ascii.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let plain = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let (mut stem, mut number) = (plain.clone(), 1);
        while !self.0.insert(stem.clone()) {
            number += 1;
            stem = format!("{plain}-{number}");
        }
        stem
    }
}

impl Page {
    /// Each table as Markdown and as LaTeX.
    pub(crate) fn table_files(&self) -> Vec<(String, String)> {
        let (mut stems, mut files, mut spelled) = (Stems::default(), Vec::new(), BTreeSet::new());
        for block in self.opening_blocks() {
            let Block::Table(name, table) = block else { continue };
            let (stem, markdown) = (stems.of(name), table.markdown());
            spelled.extend(markdown.chars().filter(|&letter| !latex::is_typeset(letter)));
            files.push((format!("{stem}.md"), markdown));
            files.push((format!("{stem}.tex"), latex::table(table, &stem)));
        }
        warn_of_spelling(&spelled, "LaTeX", "Markdown");
        files
    }

    /// Each chart as SVG and as PDF, and one LaTeX file that has them all with their captions.
    pub(crate) fn figure_files(&self) -> Vec<(String, Vec<u8>)> {
        let (mut stems, mut files, mut captions) = (Stems::default(), Vec::new(), Vec::new());
        let mut spelled = BTreeSet::new();
        for block in self.opening_blocks() {
            let Block::Figures(figures) = block else { continue };
            for figure in figures {
                let (title, svg) = (&figure.chart.title, figure.chart.svg());
                let stem = stems.of(title);
                spelled.extend(svg.chars().filter(|&letter| !is_in_font(letter)));
                files.push((format!("{stem}.svg"), svg.into_bytes()));
                files.push((format!("{stem}.pdf"), figure.chart.pdf()));
                captions.push((stem, format!("{title}. {}", figure.reading)));
            }
        }
        warn_of_spelling(&spelled, "PDF", "SVG");
        files.push(("figures.tex".to_owned(), latex::figures(&captions).into_bytes()));
        files
    }

    /// Those of the metric that the page opens on, folded or not.
    fn opening_blocks(&self) -> Vec<&Block> {
        let mut waiting: Vec<&Block> =
            self.sections.iter().flat_map(|(_, blocks)| blocks).rev().collect();
        let mut found = Vec::new();
        while let Some(block) = waiting.pop() {
            match block {
                Block::Picked(metric, _) if self.metrics.first() != Some(metric) => {}
                Block::Picked(_, blocks) | Block::Folded { blocks, .. } => {
                    waiting.extend(blocks.iter().rev());
                }
                _ => found.push(block),
            }
        }
        found
    }
}

fn warn_of_spelling(letters: &BTreeSet<char>, format: &str, faithful: &str) {
    if !letters.is_empty() {
        tracing::warn!(
            "the {format} files spell {} in ASCII, as their fonts lack such letters; the {faithful} \
             files keep them",
            list(letters, "and")
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_are_plain_and_never_alike() {
        let mut stems = Stems::default();
        let names = ["ROC on Café/../x", "roc on cafe x", "roc-on-cafe-x-2", "Лес_1"];
        let expected = ["roc-on-cafe-x", "roc-on-cafe-x-2", "roc-on-cafe-x-2-2", "les_1"];
        assert_eq!(names.map(|name| stems.of(name)), expected);
        assert_eq!(stems.of(&"x".repeat(999)).len(), MAX_STEM);
    }
}
