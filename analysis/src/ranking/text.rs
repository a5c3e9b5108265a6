//! A ranking in words, and as a table.

use std::fmt;

use bakeoff_shared::learn::Named;

use super::{ALSO_SHOWN, Ranking, Standing, pairs};
use crate::measure::Measure;
use crate::paired::Design;
use crate::sheet::Sheet;
use crate::words::{self, capital, count, list, optional, score};

impl Ranking {
    pub(crate) fn sheet(&self) -> Sheet {
        let also = ALSO_SHOWN.into_iter().filter(|&metric| self.metric != metric.into());
        let any_failed = self.models.iter().map(|model| model.tasks);
        let any_failed = any_failed
            .chain(self.unranked.iter().map(|model| model.tasks))
            .any(|tasks| tasks.failed > 0);

        let mut header = vec![
            "Model".to_owned(),
            capital(self.metric.label()),
            "95% interval".into(),
            "Mean rank".into(),
        ];
        header.extend(also.clone().map(|metric| capital(Measure::from(metric).label())));
        header.push("Time".into());
        header.extend(any_failed.then(|| "Failed".into()));
        let mut sheet = Sheet::new(self.title(), header.clone());
        for standing in &self.models {
            let mut row = vec![
                standing.model.clone(),
                score(standing.score.mean),
                optional(standing.score.interval, |ends| words::interval(ends, score)),
                format!("{:.2}", standing.mean_rank),
            ];
            row.extend(also.clone().map(|metric| optional(standing.also[metric.name()], score)));
            row.push(optional(standing.seconds, words::seconds));
            row.extend(any_failed.then(|| words::number(standing.tasks.failed)));
            sheet.push(row);
        }
        for model in &self.unranked {
            let mut row = vec![model.model.clone()];
            row.resize(header.len() - usize::from(any_failed), words::NONE.into());
            row.extend(any_failed.then(|| words::number(model.tasks.failed)));
            sheet.push(row);
        }
        sheet
    }

    fn title(&self) -> String {
        let over = match self.design {
            Design::Independent => count(self.samples, "data set"),
            Design::Resampled { .. } => format!("{} of one file", count(self.samples, "resample")),
            Design::Ordered => "one file, in its own order".to_owned(),
        };
        format!("Ranking by {}{}, over {over}", self.metric.label(), self.metric.direction())
    }

    /// Which models are best, which are alike and which are cheap, a sentence each.
    pub(crate) fn findings(&self) -> Vec<String> {
        let findings = [Some(self.verdict()), self.alike(), self.bargains(), self.gaps()];
        findings.into_iter().flatten().collect()
    }

    pub(crate) fn verdict(&self) -> String {
        let metric = self.metric.label();
        let Some(leader) = self.models.first() else {
            return format!("No model has a result for {metric}.");
        };
        let (name, mean) = (&leader.model, score(leader.score.mean));
        let lead = format!("{name} has the best mean {metric}, {mean}");
        let best: Vec<&String> = self.models.iter().filter(|m| m.best).map(|m| &m.model).collect();
        if self.models.len() == 1 {
            format!("{name} has a mean {metric} of {mean}, and no other model to be compared with.")
        } else if !self.tested {
            format!(
                "{lead}, but there is not enough to tell whether the models differ: {}.",
                self.shortfall()
            )
        } else if self.pairs.iter().all(|pair| pair.winner.is_none()) {
            format!("{lead}, but no two models can be told apart ({}).", self.method())
        } else if self.pairs.iter().filter(|pair| pair.winner.as_ref() == Some(name)).count()
            == self.models.len() - 1
        {
            format!("{lead}, and beats every other model ({}).", self.method())
        } else if best.is_empty() {
            format!("{lead}, but every model is beaten by some other ({}).", self.method())
        } else {
            format!("{lead}. No model beats {} ({}).", list(best, "or"), self.method())
        }
    }

    fn method(&self) -> String {
        let test = match self.design {
            Design::Independent => "Wilcoxon signed-rank test",
            Design::Resampled { .. } | Design::Ordered => "Nadeau-Bengio corrected t-test",
        };
        match (self.friedman, &self.pairs[..]) {
            (_, [only]) => format!("{test}, {}", optional(only.p, words::p_clause)),
            (Some(omnibus), _) => {
                format!(
                    "Friedman {}, then {test}s with Holm's correction, at 5%",
                    words::p_clause(omnibus.p)
                )
            }
            (None, _) => format!("{test}s with Holm's correction, at 5%"),
        }
    }

    fn shortfall(&self) -> String {
        let Some(needed) = pairs::samples_needed(self.design, self.pairs.len()) else {
            return "one pass over a file in its own order gives no p-value".to_owned();
        };
        let unit = if self.design == Design::Independent { "data sets" } else { "resamples" };
        format!(
            "testing {} takes {needed} {unit}, not {}",
            count(self.models.len(), "model"),
            self.samples
        )
    }

    fn alike(&self) -> Option<String> {
        let some_differ = self.pairs.iter().any(|pair| pair.winner.is_some());
        let groups: Vec<String> =
            self.groups.iter().map(|group| format!("[{}]", group.join(", "))).collect();
        (some_differ && !groups.is_empty())
            .then(|| format!("Cannot be told apart: {}.", list(groups, "and")))
    }

    fn bargains(&self) -> Option<String> {
        let describe = |standing: &Standing| {
            let time = optional(standing.seconds, words::seconds);
            format!("{} ({} in {time})", standing.model, score(standing.score.mean))
        };
        let front: Vec<String> =
            self.models.iter().rev().filter(|m| m.pareto).map(describe).collect();
        (self.models.len() > 1 && !front.is_empty()).then(|| {
            format!(
                "Cheapest for their quality, as nothing is both better and faster: {}.",
                list(front, "and")
            )
        })
    }

    fn gaps(&self) -> Option<String> {
        let metric = self.metric.label();
        let unranked = (!self.unranked.is_empty()).then(|| {
            let names = list(self.unranked.iter().map(|model| &model.model), "and");
            format!("Not ranked, for too few results with {metric}: {names}.")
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
        writeln!(f, "{}", self.sheet())?;
        self.findings().iter().try_for_each(|finding| writeln!(f, "{}", words::printable(finding)))
    }
}
