//! `bakeoff compare`: builds a campaign on one file from the flags, and runs it.

mod comparison;
mod file_flags;
mod lineup;

pub(super) use self::comparison::{Comparison, Described};
pub(super) use self::lineup::{BASELINE, Lineup, Workload};
use crate::cli::flags::{MeasureFlags, measure_of};
use crate::cli::supervise::{Conclusion, Supervised};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    comparison: Comparison,
    #[command(flatten, next_help_heading = "A measure of your own")]
    own: MeasureFlags,
}

pub(crate) fn run(Args { own, comparison }: Args) -> anyhow::Result<()> {
    let own_measure = own.measure()?;
    let metric = comparison.metric.clone().or(own_measure.as_ref().map(|it| it.name.clone()));
    let mut described =
        comparison.describe(|workload| Lineup::new(&comparison.models, workload))?;
    described.spec.measures.extend(own_measure);
    let Some(campaign) = comparison.build(described)? else { return Ok(()) };
    let Comparison { json, database, budget, jobs, cluster, .. } = comparison;
    let measure = metric.map(|name| measure_of(&campaign.loaded.campaign, &name)).transpose()?;
    let (threads, python) = (Some(jobs.threads()), own.python.python);
    Supervised { database, budget, cluster, threads, python, slurm: None }
        .run(campaign, Conclusion { measure, json, allow_python: false })
}
