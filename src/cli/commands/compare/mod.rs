//! `bakeoff compare`: builds a campaign on one file from the flags, and runs it.

mod comparison;
mod file_flags;
mod lineup;

pub(super) use self::comparison::{Comparison, Described};
pub(super) use self::lineup::{BASELINE, Lineup, Workload};
use crate::cli::flags::measure_of;
use crate::cli::measure_flags::MeasureFlags;
use crate::cli::supervise::Supervised;

#[derive(clap::Args)]
#[command(mut_arg("metric", |arg| arg.help("The metric to rank by [default: that of --measure, cost with --cost, or balanced_accuracy]")))]
pub(crate) struct Args {
    #[command(flatten)]
    comparison: Comparison,
    #[command(flatten, next_help_heading = "A measure of your own")]
    own: MeasureFlags,
}

pub(crate) fn run(Args { own, comparison }: Args) -> anyhow::Result<()> {
    let own_measure = own.measure()?;
    let metric =
        comparison.rank_by.metric.clone().or(own_measure.as_ref().map(|it| it.name.clone()));
    let mut described =
        comparison.describe(|workload| Lineup::new(&comparison.models, workload))?;
    described.spec.measures.extend(own_measure);
    let Some(campaign) = comparison.build(described)? else { return Ok(()) };
    let Comparison { json, database, budget, jobs, cluster, .. } = comparison;
    Supervised {
        threads: Some(jobs.threads()),
        python: Some(own.python.python),
        measure: metric.map(|name| measure_of(&campaign.loaded.campaign, &name)).transpose()?,
        json,
        ..Supervised::new(database, budget, cluster)
    }
    .run(campaign)
}
