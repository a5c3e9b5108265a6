//! `bakeoff plan`: checks a campaign, counts it, and can say what it will cost.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use bakeoff::{Estimate, Run};
use indicatif::HumanCount;
use serde_json::json;

use crate::cli::campaign_arg::{CampaignArg, skipped_files};
use crate::cli::exit::Usage;
use crate::cli::flags::{Python, budget};
use crate::cli::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database
    campaign: PathBuf,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
    /// Time a sample of the tasks, and say how long all would take
    #[arg(long)]
    estimate: bool,
    /// The cores to give the wall time for [default: the CPUs that this process may use]
    #[arg(short = 'j', long, visible_alias = "jobs", value_name = "N", requires = "estimate")]
    cores: Option<NonZeroUsize>,
    /// The most time to spend on the sample
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = budget, requires = "estimate")]
    sample_time: Duration,
    #[command(flatten)]
    python: Python,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let here = bakeoff_worker::allowed_threads();
    let loaded = CampaignArg::open(&args.campaign, here)?.loaded;
    let (campaign, plan) = (&loaded.campaign, loaded.campaign.plan());
    let names: Vec<_> = campaign.named_models().iter().map(|model| model.name.as_str()).collect();
    let [datasets, models, tasks] = [plan.datasets(), names.len() as u64, plan.tasks()];
    let mut json = json!({ "datasets": datasets, "models": models, "tasks": tasks });
    let skipped = skipped_files(campaign);
    if !args.json {
        let [datasets, models, tasks] = [datasets, models, tasks].map(HumanCount);
        let (name, names) = (campaign.name(), names.join(", "));
        output::print_text(&format_args!(
            "campaign   {name}\ndata sets  {datasets}\nmodels     {models} ({names})\ntasks      {tasks}\n"
        ))?;
    }
    if args.estimate {
        let cores = args.cores.unwrap_or(here);
        let may_stop = campaign.plan().rule().is_some();
        let run = Run::new(loaded, &args.campaign).python(args.python.python);
        let control = &mut progress::for_reading().threads(cores.min(here));
        let estimate = run.estimate(args.sample_time, control)?;
        json["estimate"] = numbers(&estimate, cores, may_stop);
        if !args.json {
            output::print_text(&describe(&estimate, cores, may_stop))?;
        }
    }
    if args.json {
        writeln!(std::io::stdout(), "{json}")?;
    }
    skipped.map_or(Ok(()), |skipped| Err(Usage(skipped).into()))
}

fn numbers(estimate: &Estimate, cores: NonZeroUsize, may_stop: bool) -> serde_json::Value {
    let wall = |cpu| estimate.wall_seconds(cpu, cores);
    json!({
        "cpu_s": estimate.cpu_seconds,
        "cpu_s_range": (estimate.low, estimate.high),
        "cores": cores,
        "wall_s": wall(estimate.cpu_seconds),
        "wall_s_range": (wall(estimate.low), estimate.high.map(wall)),
        "is_ceiling": may_stop,
        "tasks_timed": estimate.timed,
        "unfinished": estimate.unfinished,
    })
}

fn describe(estimate: &Estimate, cores: NonZeroUsize, may_stop: bool) -> String {
    let span = |scale: &dyn Fn(f64) -> f64| {
        let [likely, low] = [estimate.cpu_seconds, estimate.low].map(|cpu| rough(scale(cpu)));
        match estimate.high {
            Some(high) => format!("about {likely} ({low} to {})", rough(scale(high))),
            None => format!("at least {low}"),
        }
    };
    let (cpu, wall) = (span(&|cpu| cpu), span(&|cpu| estimate.wall_seconds(cpu, cores)));
    let plural = if cores.get() == 1 { "" } else { "s" };
    let mut text = format!(
        "timed      {} of them\nCPU time   {cpu}\nwall time  {wall} on {cores} core{plural}\n",
        HumanCount(estimate.timed as u64)
    );
    if !estimate.unfinished.is_empty() {
        let models = estimate.unfinished.join(", ");
        text += &format!("No task of {models} ended; a longer --sample-time gives them more.\n");
    }
    if may_stop {
        text +=
            "That is for every task, so the run takes at most that: [stop] spares what it can.\n";
    }
    text
}

/// About two significant digits, in a unit that suits.
fn rough(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1.0 => (seconds * 1e3, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        ..172_800.0 => (seconds / 3600.0, "h"),
        _ => (seconds / 86_400.0, "days"),
    };
    format!("{value:.0$} {unit}", usize::from(value < 9.95))
}
