//! `bakeoff plan`: checks a campaign and counts it.

use std::io::Write;
use std::path::PathBuf;

use indicatif::HumanCount;

use crate::cli::campaign_arg::CampaignArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database
    campaign: PathBuf,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let campaign = CampaignArg::open(&args.campaign)?.loaded.campaign;
    let counts =
        [campaign.plan().datasets(), campaign.named_models().len() as u64, campaign.plan().tasks()];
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
        let names: Vec<_> =
            campaign.named_models().iter().map(|model| model.name.as_str()).collect();
        writeln!(out, "campaign   {}\ndata sets  {datasets}", campaign.name())?;
        writeln!(out, "models     {models} ({})\ntasks      {tasks}", names.join(", "))?;
    }
    Ok(())
}
