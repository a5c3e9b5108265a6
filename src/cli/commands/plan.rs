//! `bakeoff plan`: checks a campaign and counts it.

use std::io::Write;
use std::path::PathBuf;

use indicatif::HumanCount;

use crate::cli::source::Source;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database
    campaign: PathBuf,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let campaign = Source::open(&args.campaign)?.campaign;
    let counts =
        [campaign.plan().datasets(), campaign.models().len() as u64, campaign.plan().tasks()];
    let mut out = std::io::stdout();
    if args.json {
        let [datasets, models, tasks] = counts;
        writeln!(
            out,
            "{}",
            serde_json::json!({ "datasets": datasets, "models": models, "tasks": tasks })
        )?;
    } else {
        let [datasets, models, tasks] = counts.map(HumanCount);
        let names: Vec<_> = campaign.models().iter().map(|model| model.name.as_str()).collect();
        writeln!(out, "campaign   {}\ndata sets  {datasets}", campaign.name())?;
        writeln!(out, "models     {models} ({})\ntasks      {tasks}", names.join(", "))?;
    }
    Ok(())
}
