//! A ranking in words.

use bakeoff_shared::learn::Needs;

use super::{Equivalence, Outcome, RankedModel, Ranking, pairs};
use crate::samples::{Basis, Design, Lack};
use crate::stats::MIN_RESAMPLES;
use crate::words::{self, count, list, optional, score};

impl Ranking {
    /// What the verdict would hide, the verdict, its details and its method, a sentence or two each.
    pub(crate) fn findings(&self) -> Vec<String> {
        let verdict = self.conditions.headline.iter().cloned().chain([self.verdict()]);
        verdict.chain(self.details()).chain(self.method()).collect()
    }

    /// What there is to say of the leaderboard, after the answer.
    pub(crate) fn findings_of_board(&self) -> &[String] {
        let all = self.leaderboard.as_ref().map_or(&[][..], |board| &board.findings);
        &all[usize::from(self.goes_by_wins)..]
    }

    /// What there is to say of the means, after the answer.
    pub(crate) fn findings_of_means(&self) -> Vec<String> {
        // On fewer data sets than the leaderboard has, the tests can name other rivals than it does.
        let lead = self.goes_by_wins.then(|| match self.datasets_left_out {
            1.. if !self.models.is_empty() => {
                format!("Where every model has a result, {}", self.lead())
            }
            _ => self.lead(),
        });
        lead.into_iter().chain(self.details()).collect()
    }

    /// The warnings, and then what else there is to say.
    fn details(&self) -> Vec<String> {
        let mut findings = self.caveats.warning_lines();
        findings.extend(self.costs.iter().flat_map(|costs| costs.notes()));
        findings.extend(self.thresholds.iter().map(|it| it.finding(self.measure)));
        findings.extend(self.conditions.findings.iter().cloned());
        let more = [
            self.verdict.as_ref().and_then(|it| it.guessing.on_baseline(&self.models)),
            self.on_intervals(),
            self.alike(),
            self.equivalence.as_ref().filter(|_| self.against.is_none()).map(Equivalence::finding),
            self.pareto_front(),
            self.gaps(),
        ];
        findings.extend(more.into_iter().flatten());
        findings.extend(self.caveats.notes(self.measure));
        findings
    }

    pub(crate) fn verdict(&self) -> String {
        let of_leader = self.leader().zip(self.verdict.as_ref());
        let guessing = of_leader.and_then(|(leader, it)| it.guessing.sentence("It", leader, self));
        let flaws = of_leader.and(self.on_flaws());
        [self.lead()].into_iter().chain(guessing).chain(flaws).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn on_flaws(&self) -> Option<String> {
        let doubt = "But the design is flawed: see the warnings.";
        (!self.warnings().is_empty()).then(|| doubt.to_owned())
    }

    /// A note that names the tests, so that no other sentence has to.
    pub(crate) fn method(&self) -> Option<String> {
        let of_means = self.tested.then(|| self.pairs.method(self.design, self.friedman));
        let of_wins = self.leaderboard.as_ref().and_then(|board| board.method());
        let tests = match (of_wins, of_means) {
            (Some(wins), Some(means)) if wins != means => {
                Some(format!("for the leaderboard, {wins}; for the means, {means}"))
            }
            (wins, means) => wins.or(means),
        };
        let tests =
            tests.map(|it| format!("\"beats\" means by more than luck would explain ({it})."));
        let parts = [tests, self.conditions.method.clone(), self.on_stopping()];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("Method: {}", parts.join(" ")))
    }

    /// The verdict in a few words.
    pub(crate) fn gist(&self) -> String {
        let Some((leader, verdict)) = self.leader().zip(self.verdict.as_ref()) else {
            return "has no result".to_owned();
        };
        let lead = match verdict.level_with_leader.len() {
            _ if !self.tested => String::new(),
            0 => ", which beats every other model".to_owned(),
            level => format!(", which cannot be told from {}", count(level, "other")),
        };
        let warnings = if self.warnings().is_empty() { "" } else { "; see the warnings" };
        format!("is led by {} ({}){lead}{warnings}", leader.model, score(leader.score.mean))
    }

    /// How the model with the best mean stands against the others.
    pub(super) fn lead(&self) -> String {
        let (Some(leader), Some(verdict)) = (self.leader(), &self.verdict) else {
            return format!("No model has a result for {}.", self.measure.label());
        };
        let (name, label, mean) = (&leader.model, self.measure.label(), score(leader.score.mean));
        if self.models.len() == 1 {
            return format!(
                "{name} has a mean {label} of {mean}, and no other model to be compared with."
            );
        }
        let lead = format!("{name} has the best mean {label}, {mean}");
        if !self.tested {
            return format!(
                "{lead}, but there is not enough to tell whether the models differ: {}.",
                self.shortfall()
            );
        }
        let (level, ahead) = (&verdict.level_with_leader, &verdict.ahead_of_leader);
        let outcome = if !self.pairs.any_differ() {
            "but no two models can be told apart".to_owned()
        } else if level.is_empty() && ahead.is_empty() {
            "and beats every other model".to_owned()
        } else {
            let clauses = [
                (!ahead.is_empty()).then(|| format!("loses by rank to {}", list(ahead, "and"))),
                (!level.is_empty()).then(|| format!("cannot be told from {}", list(level, "or"))),
            ];
            let beaten = match self.pairs.rivals(0, Outcome::Beats).collect::<Vec<_>>()[..] {
                [] => String::new(),
                [only] => format!("; it beats only {only}"),
                _ => "; it beats the rest".to_owned(),
            };
            format!(
                "but {}{beaten}",
                clauses.into_iter().flatten().collect::<Vec<_>>().join(", and ")
            )
        };
        format!("{lead}, {outcome}.")
    }

    fn shortfall(&self) -> String {
        let too_few = |cases, noun| {
            let cases = count(cases, noun);
            format!(
                "a p-value takes {MIN_RESAMPLES} {noun}s outside the largest class, not {cases}"
            )
        };
        match (self.basis, self.design) {
            (Basis::Units, _) => format!(
                "testing {} takes {} data sets, not {}",
                count(self.models.len(), "model"),
                pairs::units_needed(self.models.len()),
                self.samples
            ),
            (_, Design::Given) => "the table does not give its folds".to_owned(),
            (Basis::Stopped(_), _) => "they share too few repetitions".to_owned(),
            (Basis::TestRows(_), Design::Ordered) => {
                "a file that is kept in order is tested only once, which gives no p-value".to_owned()
            }
            (Basis::Resamples(_) | Basis::TestRows(_), _) => {
                format!("a test takes {MIN_RESAMPLES} splits, not {}", self.samples)
            }
            (Basis::Lacking(Lack::FullTest), _) => "a short trial has only one split".to_owned(),
            (Basis::Lacking(Lack::MinorityRows(rows)), _) => too_few(rows, "row"),
            (Basis::Lacking(Lack::MinorityGroups(groups)), _) => too_few(groups, "group"),
            (Basis::Lacking(Lack::OneWayToSplit), _) => {
                "the entries of this file are split in unlike ways, so only each one alone has a p-value".to_owned()
            }
            (Basis::Lacking(Lack::Folds), _) => format!(
                "the folds do not show how {} varies, so there is no p-value",
                self.measure.label()
            ),
        }
    }

    fn on_intervals(&self) -> Option<String> {
        let Basis::TestRows(rows) = self.basis else { return None };
        let rows =
            rows.map_or("the test rows".to_owned(), |n| format!("the {}", count(n, "test row")));
        Some(if self.models.iter().any(|ranked| ranked.score.interval.is_some()) {
            format!(
                "The intervals are for these fitted models on {rows} of one split; they do not \
                 show what other training rows or a later time would change."
            )
        } else if self.measure.needs() == Needs::Python {
            format!(
                "There is no interval for {rows} of one split: a measure of your own needs folds or repetitions."
            )
        } else {
            format!(
                "There is no interval for {rows} of one split: that takes {MIN_RESAMPLES} cases \
                 outside the largest class, and with groups or scores, stored predictions."
            )
        })
    }

    fn on_stopping(&self) -> Option<String> {
        let Design::Stopped { first_round, .. } = self.design else { return None };
        Some(format!(
            "Cells weigh equally, however long they ran, and two models are compared on the \
             repetitions that they share. Ranks, wins and times are of the first {first_round}, which \
             every model ran."
        ))
    }

    fn alike(&self) -> Option<String> {
        let groups = self.groups.named().map(|group| format!("[{}]", group.join(", ")));
        let is_said = |group: Vec<&str>| self.leader().is_some_and(|it| group.contains(&it.name()));
        let is_news = groups.len() > 1 || !self.groups.named().all(is_said);
        (self.pairs.any_differ() && is_news).then(|| {
            let groups = words::counted_list(groups, "and");
            format!("Within a bracket, no model is shown to beat another: {groups}.")
        })
    }

    fn pareto_front(&self) -> Option<String> {
        let describe = |ranked: &RankedModel| {
            let time = optional(ranked.seconds, words::seconds);
            format!("{} ({} in {time})", ranked.model, score(ranked.score.mean))
        };
        let front: Vec<String> =
            self.models.iter().rev().filter(|ranked| ranked.pareto).map(describe).collect();
        let has_choice = self.models.iter().filter(|ranked| !ranked.is_baseline()).count() > 1;
        (has_choice && self.beats_guessing() != Some(false) && !front.is_empty()).then(|| {
            format!(
                "Best for the time taken, as no other model is both faster and better on average: {}.",
                list(front, "and")
            )
        })
    }

    fn gaps(&self) -> Option<String> {
        let unranked = (!self.unranked.is_empty()).then(|| {
            let names = list(self.unranked.iter().map(|model| &model.model), "and");
            format!("Not ranked, for too few results with {}: {names}.", self.measure.label())
        });
        let left_out = (self.datasets_left_out > 0).then(|| {
            let (some, all) = (self.datasets_left_out, self.datasets + self.datasets_left_out);
            format!(
                "Left out, as not every model has a result there: {} of {}.",
                words::number(some),
                count(all, if self.file.is_some() { "repetition" } else { "data set" })
            )
        });
        let sentences: Vec<String> = unranked.into_iter().chain(left_out).collect();
        (!self.models.is_empty() && !sentences.is_empty()).then(|| sentences.join(" "))
    }
}
