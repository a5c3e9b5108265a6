//! The order of the report's page. A section with nothing to say is left out.

use super::{
    ByMeasure, Profile, Report, chosen, decisions, distribution, growth, source, tuning, variants,
};
use crate::chart::Palette;
use crate::page::{Block, Figure, Page};
use crate::quantity::Quantity;
use crate::samples::Design;

impl Report {
    /// `with_study` adds what only a study of generated data needs.
    pub(super) fn page(&self, with_study: bool) -> Page {
        let of_study = |blocks: Vec<Block>| if with_study { blocks } else { Vec::new() };
        let sections = vec![
            ("Answer", self.answer()),
            ("Findings", self.further_findings()),
            ("Leaderboard", self.leaderboard()),
            ("One against the rest", self.against()),
            ("Ranking", self.picked(|part| part.ranking.blocks(&self.palette))),
            ("Variants", variants::blocks(&self.variants)),
            ("Data sources", self.data_sources()),
            ("Decisions", decisions::blocks(&self.decisions, &self.palette)),
            ("Conditions", of_study(self.conditions())),
            ("Regret", self.regret()),
            ("Distributions", of_study(self.distributions())),
            ("Time", self.time(with_study)),
            ("Degenerate results", of_study(self.degenerate.blocks())),
            ("Tuning", self.tuning(with_study)),
            ("Methods", vec![Block::Text(self.methods.clone())]),
            ("Provenance", self.about.blocks()),
        ];
        Page {
            title: self.about.campaign.clone(),
            subtitle: self.about.summary(),
            metrics: self.metrics().map(|part| part.profile.measure).collect(),
            sections,
        }
    }

    fn answer(&self) -> Vec<Block> {
        self.picked(|ByMeasure { ranking, .. }| {
            let answer = ranking.answer.iter().flat_map(|answer| answer.blocks());
            answer.chain(ranking.method().map(Block::Note)).collect()
        })
    }

    fn further_findings(&self) -> Vec<Block> {
        let mut blocks = self.picked(|ByMeasure { ranking, .. }| {
            let against = Vec::from_iter(ranking.against.iter().map(|against| against.verdict()));
            let findings = [&against, ranking.findings_of_board(), &ranking.findings_of_means()];
            vec![Block::Findings(findings.concat())]
        });
        blocks.push(Block::Findings(self.notes.clone()));
        if let Design::Stopped { first_round, .. } = self.asked.ranking.design {
            blocks.push(Block::Text(format!(
                "Means, differences and the maps of winners use every repetition. What is shown of \
                 single data sets (distributions, overlap, times, degenerate results and chosen \
                 parameters) is of the first {first_round}, which no stopping has selected."
            )));
        }
        if self.about.models.len() > Palette::SIZE {
            let (most, metric) = (Palette::SIZE, self.asked.profile.measure.label());
            blocks.push(Block::Text(format!(
                "Charts with a legend show the best {most} models by {metric}."
            )));
        }
        blocks.extend(self.about.failures());
        blocks
    }

    fn leaderboard(&self) -> Vec<Block> {
        self.picked(|part| {
            part.ranking.leaderboard.iter().flat_map(|it| it.blocks(&self.palette)).collect()
        })
    }

    fn against(&self) -> Vec<Block> {
        self.picked(|part| {
            part.ranking.against.iter().flat_map(|it| it.blocks(&self.palette)).collect()
        })
    }

    /// Of several files, a heat map, whose rows lead to details that are folded away.
    fn data_sources(&self) -> Vec<Block> {
        let (ranking, stems) = (&self.asked.ranking, source::stems(&self.sources));
        let heat_maps = self.scores.heat_maps(ranking.measure.into(), &stems);
        let is_suite = heat_maps.is_some();
        let tables = [
            ("scores", "Every score, as a table", self.scores.table(ranking)),
            ("datasets", "The size of each data set", self.datasets.table()),
        ];
        let mut blocks = Vec::from_iter(heat_maps);
        for (name, summary, table) in tables {
            blocks.extend(table.map(|table| match is_suite {
                true => Block::folded_table(name, summary, table),
                false => Block::Table(name.into(), table),
            }));
        }
        blocks.extend(source::blocks(&self.sources, &stems, is_suite, &self.palette));
        blocks
    }

    fn conditions(&self) -> Vec<Block> {
        let mut blocks = self.picked(|part| {
            let maps = part.winners.iter().map(|map| map.figure(&self.palette));
            Block::figures(self.trends(&part.profile))
                .into_iter()
                .chain(Block::figures(maps))
                .chain(part.ranking.conditions.blocks())
                .collect()
        });
        blocks.extend(self.overlap.blocks());
        blocks
    }

    fn regret(&self) -> Vec<Block> {
        let Some(regret) = &self.regret else { return Vec::new() };
        let meaning = "Regret is the accuracy of the optimal rule, which knows the true class densities, \
            minus the model's on the same test rows. Zero is the best that can be expected.";
        let violins = distribution::violins(regret, &self.palette);
        let figures = Block::figures(violins.into_iter().chain(self.trends(regret)));
        [Block::Text(meaning.into())].into_iter().chain(figures).collect()
    }

    fn distributions(&self) -> Vec<Block> {
        self.picked(|part| {
            let violins = distribution::violins(&part.profile, &self.palette);
            let scatters = self.kendall.scatters(part.profile.measure, &self.palette);
            Block::figures(violins.into_iter().chain(scatters)).into_iter().collect()
        })
    }

    fn time(&self, with_study: bool) -> Vec<Block> {
        let boxes = self.times.iter().filter_map(|time| distribution::boxes(time, &self.palette));
        let trends = self.times.iter().flat_map(|time| self.trends(time));
        let table = self.mean_times.table().map(|table| Block::Table("times".into(), table));
        let mut blocks: Vec<Block> = table.into_iter().chain(Block::figures(boxes)).collect();
        if with_study {
            let folded = [
                (
                    "time-trends",
                    "Time against each parameter",
                    Vec::from_iter(Block::figures(trends)),
                ),
                ("kendall", "Kendall's tau-b between each metric and time", self.kendall.blocks()),
            ];
            let folded = folded.into_iter().filter(|(.., blocks)| !blocks.is_empty());
            blocks.extend(growth::blocks(&self.growth));
            blocks.extend(folded.map(|(id, summary, blocks)| Block::folded(id, summary, blocks)));
        }
        blocks
    }

    fn tuning(&self, with_study: bool) -> Vec<Block> {
        let mut blocks = tuning::blocks(&self.tuning, |it| with_study || !self.is_for_study(it));
        if let Some(figures) =
            Block::figures(chosen::figures(&self.chosen_parameters, &self.palette))
        {
            blocks.extend([Block::Heading("What tuning chose".into()), figures]);
        }
        blocks
    }

    fn trends(&self, profile: &Profile) -> Vec<Figure> {
        profile.trends.iter().filter_map(|trend| trend.figure(&self.palette)).collect()
    }

    /// The `label_*` metrics only restate others, so that the reference study can be reproduced.
    fn is_for_study(&self, metric: Quantity) -> bool {
        metric.name().starts_with("label_") && metric != self.asked.profile.measure
    }

    fn metrics(&self) -> impl Iterator<Item = &ByMeasure> {
        let is_offered =
            |part: &&ByMeasure| self.about.has_sweeps() || !self.is_for_study(part.profile.measure);
        [&self.asked].into_iter().chain(self.other_metrics.iter().filter(is_offered))
    }

    fn picked(&self, blocks: impl Fn(&ByMeasure) -> Vec<Block>) -> Vec<Block> {
        let parts = self.metrics().map(|part| (part.profile.measure, blocks(part)));
        parts
            .filter(|(_, blocks)| !blocks.is_empty())
            .map(|(metric, blocks)| Block::Picked(metric, blocks))
            .collect()
    }
}
