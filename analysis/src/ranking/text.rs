//! A ranking in words.

use std::fmt;

use bakeoff_shared::learn::Needs;

use super::verdict::Verdict;
use super::{Equivalence, RankedModel, Ranking, pairs};
use crate::samples::{Basis, Design, Lack};
use crate::stats::MIN_RESAMPLES;
use crate::words::{self, count, list, optional, score};

impl Ranking {
    /// What comes before [`Self::findings`]: the answer to what was asked, and the leaderboard's.
    pub(crate) fn first_findings(&self) -> Vec<String> {
        let against = self.against.iter().map(|against| against.verdict());
        against.chain(self.leaderboard.iter().flat_map(|board| board.findings.clone())).collect()
    }

    /// What the verdict would hide, the verdict, the warnings, and then what else there is to say, a
    /// sentence or two each.
    pub(crate) fn findings(&self) -> Vec<String> {
        let mut findings = Vec::from_iter(self.conditions.headline.clone());
        findings.push(self.verdict());
        findings.extend(self.caveats.warning_lines());
        findings.extend(self.costs.iter().flat_map(|costs| costs.notes()));
        findings.extend(self.thresholds.iter().map(|it| it.finding(self.measure)));
        findings.extend(self.conditions.findings.iter().cloned());
        let more = [
            self.on_intervals(),
            self.on_stopping(),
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
        let (Some(leader), Some(verdict)) = (self.leader(), &self.verdict) else {
            return format!("No model has a result for {}.", self.measure.label());
        };
        let doubt = "But the design is flawed: see the warnings.";
        let sentences = [
            Some(self.lead(leader, verdict)),
            self.on_guessing(leader, verdict),
            (!self.warnings().is_empty()).then(|| doubt.to_owned()),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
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

    fn lead(&self, leader: &RankedModel, verdict: &Verdict) -> String {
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
            let beats_some = 1 + level.len() + ahead.len() < self.models.len();
            format!(
                "but {}{}",
                clauses.into_iter().flatten().collect::<Vec<_>>().join(", and "),
                if beats_some { "; it beats the rest" } else { "" }
            )
        };
        format!("{lead}, {outcome} ({}).", self.pairs.method(self.design, self.friedman))
    }

    fn on_guessing(&self, leader: &RankedModel, verdict: &Verdict) -> Option<String> {
        if leader.is_baseline() {
            let class = if self.costs.is_some() { "cheapest" } else { "largest" };
            return Some(format!("It only guesses the {class} class."));
        }
        let claim = if verdict.beats_guessing? { "beats" } else { "is not shown to beat" };
        let by = if verdict.guessing_metric == self.measure {
            String::new()
        } else {
            format!(" in {}", verdict.guessing_metric.label())
        };
        Some(format!("It {claim} guessing{by}."))
    }

    fn shortfall(&self) -> String {
        let takes = |needed, units| {
            let models = count(self.models.len(), "model");
            format!("testing {models} takes {needed} {units}, not {}", self.samples)
        };
        let too_few = |cases, noun| {
            let cases = count(cases, noun);
            format!(
                "a p-value takes {MIN_RESAMPLES} {noun}s outside the largest class, not {cases}"
            )
        };
        match (self.basis, self.design) {
            (Basis::Units, _) => takes(pairs::units_needed(self.models.len()), "data sets"),
            (_, Design::Given) => "the table does not give its folds".to_owned(),
            (Basis::Stopped(_), _) => "they share too few repetitions".to_owned(),
            (Basis::TestRows(_), Design::Ordered) => {
                "one pass over a file in its own order gives no p-value".to_owned()
            }
            (Basis::Resamples(_) | Basis::TestRows(_), _) => takes(MIN_RESAMPLES, "resamples"),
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
            "Repetitions differ, so cells weigh equally, and two models are compared on the \
             repetitions that they share. Ranks, wins and times are of the first {first_round}, which \
             every model ran."
        ))
    }

    fn alike(&self) -> Option<String> {
        let groups = self.groups.named().map(|group| format!("[{}]", group.join(", ")));
        (self.pairs.any_differ() && !self.groups.is_empty())
            .then(|| format!("Cannot be told apart: {}.", words::counted_list(groups, "and")))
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
                "Cheapest for their quality, as nothing is both better and faster: {}.",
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
                count(all, "data set")
            )
        });
        let sentences: Vec<String> = unranked.into_iter().chain(left_out).collect();
        (!self.models.is_empty() && !sentences.is_empty()).then(|| sentences.join(" "))
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.models.is_empty() && self.unranked.is_empty() {
            return writeln!(f, "No results yet.");
        }
        if let Some(board) = &self.leaderboard {
            writeln!(f, "{}", board.table())?;
            for finding in &board.findings {
                writeln!(f, "{}", words::printable(finding))?;
            }
            writeln!(f)?;
        }
        if let Some(against) = &self.against {
            writeln!(f, "{against}")?;
        }
        writeln!(f, "{}", self.table())?;
        for finding in self.findings() {
            writeln!(f, "{}", words::printable(&finding))?;
        }
        write!(f, "{}", self.conditions)
    }
}
