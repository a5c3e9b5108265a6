//! Does tuning help? Each tuned model against its default, paired by data set.

use bakeoff_shared::learn::{Measure, PipelineSpec, Setting};
use bakeoff_shared::{Axis, Campaign, NamedModel};
use serde::Serialize;

use crate::page::Block;
use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::samples::Samples;
use crate::stats::{self, Adjusted, Estimate, LEVEL, Test};
use crate::table::Table;
use crate::text_table::TextTable;
use crate::words::{self, list, number, optional, short, signed};

const MEASURES: [Measure; 4] =
    [Measure::ACCURACY, Measure::F1, Measure::LABEL_AUC, Measure::LABEL_RMSE];

/// Each subset's name, and whether a data set with this noise, imbalance and overlap is in it.
type Subset = (&'static str, fn([Option<f64>; 3]) -> bool);
const ALL: Subset = ("all", |_| true);
/// The only subset that takes some data sets of a cell, and not others.
const OVERLAPPING: Subset = ("overlap > 0.85", |[_, _, overlap]| overlap > Some(0.85));
const SUBSETS: [Subset; 4] = [
    ALL,
    ("noise = unbal = 0", |[noise, unbal, _]| noise == Some(0.0) && unbal == Some(0.0)),
    ("noise > 0 and unbal > 0", |[noise, unbal, _]| noise > Some(0.0) && unbal > Some(0.0)),
    OVERLAPPING,
];

#[derive(Serialize)]
pub(super) struct Effect {
    tuned: String,
    default: String,
    metric: Quantity,
    subset: &'static str,
    /// Tuned minus default.
    #[serde(flatten)]
    difference: Estimate,
    #[serde(skip)]
    test: Option<Test>,
    p: Option<f64>,
    /// Corrected over the tuned models, for this metric and subset.
    p_holm: Option<f64>,
    /// Cohen's d for pairs: the mean of the differences over their standard deviation.
    effect_size: Option<f64>,
    /// The tuned model's mean time over the default's.
    cost: Option<f64>,
    verdict: Judgement,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Judgement {
    Helps,
    Hurts,
    NoClearEffect,
    NotEnoughToTell,
}

pub(super) fn effects(table: &Table, campaign: &Campaign, asked: Measure) -> Vec<Effect> {
    let measures = [asked].into_iter().chain(MEASURES.into_iter().filter(|&other| other != asked));
    let families = measures.flat_map(|measure| SUBSETS.map(|subset| (measure, subset)));
    families.flat_map(|(measure, subset)| family(table, campaign, measure, subset)).collect()
}

/// The effect on each tuned model, in one measure and on one subset.
fn family(table: &Table, campaign: &Campaign, measure: Measure, subset: Subset) -> Vec<Effect> {
    let (name, holds) = subset;
    let mut datasets = table.all_datasets();
    datasets.retain(|&dataset| {
        let cell = table.cell(dataset);
        holds([cell.axis(Axis::Noise), cell.axis(Axis::Unbal), table.datasets[dataset].overlap])
    });
    let tuned = campaign.named_models().iter().filter(|model| model.pipeline.is_tuned());
    let effects = tuned.filter_map(|tuned| {
        let pair = [table.model(&tuned.name)?, table.model(&default_of(tuned, campaign)?.name)?];
        Effect::new(&Paired::new(table, measure.into(), pair.into(), &datasets), name)
    });
    let mut family: Vec<Effect> = effects.collect();
    judge(&mut family);
    family
}

/// The campaign's untuned model of the same learner: the one that the name points to, or else the
/// one with the same fixed settings, or else the one with none.
fn default_of<'c>(tuned: &NamedModel, campaign: &'c Campaign) -> Option<&'c NamedModel> {
    let is_fixed = |setting: &Setting| matches!(setting, Setting::Fixed(_));
    let mut fixed = tuned.pipeline.clone();
    fixed.settings.retain(|_, setting| is_fixed(setting));
    fixed.steps.retain(|_, setting| is_fixed(setting));
    let plain = PipelineSpec::new(fixed.learner.clone());

    let kin = campaign.named_models().iter().map(|model| &**model);
    let kin =
        kin.filter(|model| !model.pipeline.is_tuned() && model.pipeline.learner == fixed.learner);
    let set_like = |like: &PipelineSpec| {
        kin.clone().find(|NamedModel { pipeline: own, .. }| {
            (&own.settings, &own.steps, own.cut_point)
                == (&like.settings, &like.steps, like.cut_point)
        })
    };
    let named = kin.clone().find(|model| tuned.name.strip_suffix("_tuned") == Some(&model.name));
    named.or_else(|| set_like(&fixed)).or_else(|| set_like(&plain))
}

impl Effect {
    fn new(paired: &Paired, subset: &'static str) -> Option<Self> {
        let samples =
            if subset == OVERLAPPING.0 { Samples::of_listed(paired) } else { Samples::of(paired) };
        let [tuned, default] = &samples.models[..] else { return None };
        let differences = stats::differences(&tuned.values, &default.values);
        let difference = samples.estimate_difference(tuned, default)?;
        let test = samples.t_test(tuned, default);
        let (tuned, default) = (paired.models[0], paired.models[1]);
        let deviation =
            stats::variance(&differences).map(f64::sqrt).filter(|&deviation| deviation > 1e-12);
        let time = |model| paired.mean(model, Quantity::TotalTime).filter(|&time| time > 0.0);
        Some(Self {
            tuned: tuned.name.clone(),
            default: default.name.clone(),
            metric: paired.quantity,
            subset,
            difference,
            test,
            p: None,
            p_holm: None,
            effect_size: deviation.map(|deviation| difference.mean / deviation),
            cost: time(tuned).zip(time(default)).map(|(tuned, default)| tuned / default),
            verdict: Judgement::NotEnoughToTell,
        })
    }
}

fn judge(family: &mut [Effect]) {
    let adjusted =
        stats::adjust(&family.iter().filter_map(|effect| effect.test).collect::<Vec<_>>());
    let tested = family.iter_mut().filter(|effect| effect.test.is_some());
    for (effect, Adjusted { p, p_holm }) in tested.zip(adjusted) {
        (effect.p, effect.p_holm) = (Some(p), Some(p_holm));
        effect.verdict = match effect.metric.sign() * effect.difference.mean {
            _ if p_holm >= LEVEL => Judgement::NoClearEffect,
            0.0.. => Judgement::Helps,
            _ => Judgement::Hurts,
        };
    }
}

impl Judgement {
    fn label(self) -> &'static str {
        match self {
            Self::Helps => "helps",
            Self::Hurts => "hurts",
            Self::NoClearEffect => "no clear effect",
            Self::NotEnoughToTell => "not enough to tell",
        }
    }
}

pub(super) fn finding(table: &Table, campaign: &Campaign, measure: Measure) -> Option<String> {
    let overall = family(table, campaign, measure, ALL);
    let describe =
        |e: &Effect| format!("{} {} ({})", e.tuned, signed(e.difference.mean), e.verdict.label());
    let parts: Vec<String> = overall.iter().map(describe).collect();
    (!parts.is_empty())
        .then(|| format!("What tuning does to {}: {}.", measure.label(), list(parts, "and")))
}

/// The table of the asked metric, which comes first, and then those of the others, folded.
pub(super) fn blocks(effects: &[Effect], is_shown: impl Fn(Quantity) -> bool) -> Vec<Block> {
    let Some(asked) = effects.first().map(|effect| effect.metric) else { return Vec::new() };
    let by_metric = effects.chunk_by(|a, b| a.metric == b.metric);
    let tables = by_metric.filter(|effects| is_shown(effects[0].metric)).map(|effects| {
        let metric = effects[0].metric;
        let header = [
            "Data sets",
            "Models",
            "Verdict",
            "Pairs",
            "Difference",
            "95% interval",
            "p (Holm)",
            "Cohen's d",
            "Cost",
        ];
        let title = format!("Tuned minus default, in {}", metric.title());
        let mut table = TextTable::new(title, header).text_columns(3);
        for effect in effects {
            table.push([
                effect.subset.into(),
                format!("{} - {}", effect.tuned, effect.default),
                effect.verdict.label().into(),
                number(effect.difference.n),
                signed(effect.difference.mean),
                optional(effect.difference.interval, |ends| words::interval(ends, signed)),
                optional(effect.p_holm, words::p_value),
                optional(effect.effect_size, |d| format!("{d:+.2}")),
                optional(effect.cost, |ratio| format!("{}×", short(ratio))),
            ]);
        }
        let name = format!("tuning-{}", metric.name());
        match metric == asked {
            true => Block::Table(name, table),
            false => Block::folded_table(&name, &format!("By {}", metric.label()), table),
        }
    });
    let method = "Does tuning help? Each tuned model meets its default on the same data sets and splits, in a paired \
        t-test (the corrected one, for resamples of one file, and the sequential one, where models were stopped \
        early). Cost is its time over the default's.";
    [Block::Text(method.into())].into_iter().chain(tables).collect()
}
