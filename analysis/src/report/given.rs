//! The report on scores that were made elsewhere. It has the parts that need only scores.

use super::about::RunSummary;
use super::{ByMeasure, Profile, Report, findings, methods, source, suite};
use crate::chart::Palette;
use crate::paired::Paired;
use crate::{Question, Ranking, ScoreTable};

impl Report {
    #[doc(hidden)]
    pub fn of_scores(given: &ScoreTable, question: Question) -> Self {
        let (mut table, measure) = (given.results(), given.measure);
        table.ask(question);
        let ranking = Ranking::overall(&table, measure, None);
        let paired = Paired::of_all_models(&table, measure.into(), &table.all_datasets());
        // One score of each model leaves nothing to say of a data set that the heat map does not.
        let files = match table.repetitions() {
            1 => Default::default(),
            _ => findings::rankings_of_files(&table, measure),
        };
        let scores = suite::Scores::of(&table, &ranking);
        Self {
            about: RunSummary::of_scores(&table, &given.name),
            findings: [ranking.findings(), given.notes.clone()].concat(),
            sources: source::sources(&table, |_| None, measure, files),
            decisions: Vec::new(),
            scores: scores.with_deviations(|dataset, model| given.deviation(dataset, model)),
            datasets: suite::Shapes::of(&table),
            methods: methods::of_given_scores(&table, &ranking),
            mean_times: Default::default(),
            answer: ranking.answer.clone(),
            notes: given.notes.clone(),
            palette: Palette::new(ranking.models.iter().map(|ranked| ranked.model.clone())),
            asked: ByMeasure { ranking, winners: Vec::new(), profile: Profile::of(&paired) },
            other_metrics: Vec::new(),
            times: Vec::new(),
            regret: None,
            growth: Vec::new(),
            overlap: Default::default(),
            kendall: Default::default(),
            degenerate: Default::default(),
            variants: Vec::new(),
            tuning: Vec::new(),
            chosen_parameters: Vec::new(),
        }
    }
}
