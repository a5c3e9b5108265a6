//! A choice in plain words.

use super::choice::{Choice, Strength};
use super::flaws::Flaws;
use crate::ranking::RankedModel;
use crate::samples::Basis;
use crate::table::Role;
use crate::words::{count, interval, list, number, score};

impl Choice<'_> {
    pub(super) fn recommendation(&self) -> Vec<String> {
        let mut sentences = vec![self.advice()];
        sentences.extend(self.ranking.conditions.headline.clone());
        if self.strength == Strength::Depends && self.ahead.is_empty() {
            let doubt = self.doubt().map(|doubt| format!(", but {doubt}")).unwrap_or_default();
            let (name, lead) = (in_full(self.model), self.lead());
            sentences.push(format!("If one model must serve for all, {name} {lead}{doubt}."));
        }
        if let Some((faster, times)) = self.faster().filter(|_| self.strength == Strength::Shared) {
            sentences.push(format!(
                "If time matters, {} scores {} and was {} times as fast.",
                in_full(faster),
                score(faster.mean()),
                number(times.round() as u64)
            ));
        }
        sentences
    }

    fn advice(&self) -> String {
        let (name, lead, label) = (in_full(self.model), self.lead(), self.ranking.measure.label());
        if let Some(steadier) = self.steadier {
            return format!(
                "There is no winner: the first, {name}, is not shown to do better than guessing, though {} is.",
                in_full(steadier)
            );
        }
        match self.strength {
            Strength::None if self.model.is_baseline() => {
                format!(
                    "Do not rely on any of these models: none does better than guessing in {label}."
                )
            }
            Strength::None => format!(
                "Do not rely on any of these models yet: even the first, {name}, is not shown to do \
                 better than guessing."
            ),
            Strength::Depends if self.ahead.is_empty() => {
                "Choose by the data at hand: no one model is the best throughout.".to_owned()
            }
            Strength::Depends => format!(
                "There is no one winner: {name} {lead}, but the tests, which go by ranks, favour {}.",
                list(&self.ahead, "and")
            ),
            Strength::Provisional => format!(
                "{name} is only a provisional choice: {}.",
                self.doubt().unwrap_or_default()
            ),
            Strength::Shared => format!(
                "{name} is a reasonable choice, but not a proven winner: {} may be as good or better.",
                match &self.level[..] {
                    few @ ([_] | [_, _]) => list(few, "or"),
                    many => format!("{} others", number(many.len())),
                }
            ),
            Strength::Clear => format!(
                "{} {name}: by {label}, it is shown to be the best of the {} that were ranked.",
                if self.ranking.conditions.headline.is_some() {
                    "On the whole, use"
                } else {
                    "Use"
                },
                count(self.candidates(), "candidate")
            ),
        }
    }

    /// What puts it first.
    fn lead(&self) -> &'static str {
        if self.board.is_some() { "wins most often" } else { "has the best mean" }
    }

    pub(super) fn certainty(&self) -> Vec<String> {
        let (ranking, name) = (self.ranking, self.model.name());
        let mut sentences = vec![match self.board {
            Some(board) => board.verdict(),
            None => ranking.lead(),
        }];
        match ranking.leader().filter(|leader| leader.name() != name) {
            Some(leader) if leader.role == Role::Reference => sentences.push(self.after(leader)),
            Some(leader) => sentences.push(format!(
                "{} has the better mean, but a mean over unlike data sets can rest on a few of them.",
                leader.name()
            )),
            None => {}
        }
        sentences.extend(self.reach());
        sentences.extend(self.guessing.sentence(name, self.model, ranking));
        sentences.extend(self.skill());
        sentences.extend(self.gaps());
        sentences.extend(match self.flaws {
            Flaws::Harmless { flawed, files } => Some(format!(
                "The warnings concern {} of the {}, and {name} also comes first on the rest.",
                number(flawed),
                count(files, "data set")
            )),
            Flaws::None | Flaws::Grave => ranking.on_flaws(),
        });
        sentences
    }

    /// Keeps a model that has learnt something from being taken for noise.
    fn skill(&self) -> Option<String> {
        if let Some(promising) = self.promising {
            return Some(format!(
                "Yet the scores of {} do sort the rows better than chance, so it may only be drawing \
                 the line between the classes in the wrong place.",
                promising.name()
            ));
        }
        let label = self.ranking.measure.label();
        (self.strength == Strength::None && self.guessing.has_skill).then(|| {
            format!(
                "It does tell the classes apart better than chance, but its gain in {label} may be \
                 luck."
            )
        })
    }

    /// Where the optimal rule comes first.
    fn after(&self, reference: &RankedModel) -> String {
        let standing = match &self.level[..] {
            [_, ..] if self.is_tested => {
                format!(", and is not shown to beat {}", list(&self.level, "or"))
            }
            _ => String::new(),
        };
        format!(
            "{} knows how the data were made, so it is only a yardstick. {} comes next{standing}.",
            reference.name(),
            self.model.name()
        )
    }

    /// Over unlike files, the interval of a mean says little of any one of them.
    fn reach(&self) -> Option<String> {
        let is_telling = self.board.is_none() && self.recommended().is_some();
        let ends = self.model.interval().filter(|_| is_telling)?;
        let is_lucky = self.ranking.file.is_some() && !self.level.is_empty() && !self.is_alone();
        Some(format!(
            "The 95% interval for {}{} is {}{}.",
            self.model.name(),
            if matches!(self.ranking.basis, Basis::TestRows(_)) {
                ", on this one split,"
            } else {
                ""
            },
            interval(ends, score),
            if is_lucky { "; coming first among close rivals can flatter a score" } else { "" }
        ))
    }

    /// What the comparison lacks.
    fn gaps(&self) -> Vec<String> {
        let (run, word) = (&self.table.run, self.ranking.failure_word);
        let mut gaps = Vec::new();
        if let failed @ 1.. = self.model.tasks.failed {
            let all = count(failed + self.model.tasks.ok, "result");
            gaps.push(format!(
                "Of its {all}, {} {word}.",
                match (failed, self.table.is_given) {
                    (1, true) => "1 is".to_owned(),
                    (_, true) => format!("{} are", number(failed)),
                    (_, false) => number(failed),
                }
            ));
        }
        if let unranked @ [_, ..] = &self.ranking.unranked[..] {
            let names = list(unranked.iter().map(|it| &it.model), "and");
            gaps.push(format!("{names} had too few results to be ranked."));
        }
        match &run.search {
            Some(search) => gaps.extend(search.absences()),
            None if run.pending > 0 => {
                gaps.push(format!(
                    "The order may change, with {} to go.",
                    count(run.pending, "task")
                ));
            }
            None => {}
        }
        gaps
    }
}

fn in_full(ranked: &RankedModel) -> String {
    match &ranked.full_name {
        Some(full_name) => format!("{} ({full_name})", ranked.model),
        None => ranked.model.clone(),
    }
}
