//! `bakeoff dataset`: the rows that the models see, for use elsewhere.

use std::io::Write;
use std::path::PathBuf;

use bakeoff::Run;
use bakeoff_execute::Resampling;
use bakeoff_shared::data::Dataset;
use bakeoff_shared::learn::{Named, Split};
use bakeoff_shared::{Address, Axis, DatasetId, Origin, Plan, Protocol};

use crate::cli::campaign_arg::CampaignArg;
use crate::cli::exit::Usage;
use crate::cli::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database
    campaign: PathBuf,
    /// The data set's id, or the start of it [default: list them]
    id: Option<String>,
    /// Draw its first two features to this SVG file, in place of printing it
    #[arg(long, value_name = "FILE", requires = "id")]
    plot: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let arg = CampaignArg::open(&args.campaign, bakeoff_worker::allowed_threads())?;
    let mut out = csv::Writer::from_writer(std::io::stdout().lock());
    let Some(prefix) = &args.id else { return list(arg.loaded.campaign.plan(), &mut out) };
    let (id, origin, address) = find(arg.loaded.campaign.plan(), prefix)?;
    let evaluation = &arg.loaded.campaign.evaluation_of(&address.source);
    let (dataset, splits) = match origin {
        Origin::Generated(_) => bakeoff_execute::partition(id, &origin, evaluation, None)?,
        Origin::File { content, .. } => {
            let common = arg.loaded.campaign.supplement_of(&address.source).common;
            let run = Run::new(arg.loaded, &args.campaign);
            let common = common.map(|hash| run.supplement(hash)).transpose()?;
            let resampling = Resampling::new(evaluation, common.as_ref(), address.repetition);
            let dataset = run.dataset(content)?;
            let splits = resampling.splits(id, &dataset)?;
            (dataset, splits)
        }
    };
    if let Some(path) = &args.plot {
        output::require_format(path, &["svg"])?;
        return output::write(path, bakeoff_analysis::plot_dataset(&dataset));
    }
    print(&dataset, &sides(dataset.labels.len(), &splits, evaluation.protocol), &mut out)
}

fn list(plan: &Plan, out: &mut csv::Writer<impl Write>) -> anyhow::Result<()> {
    let axes = Axis::ALL.iter().map(|axis| axis.name());
    out.write_record(["dataset", "source", "repetition"].into_iter().chain(axes))?;
    for (id, _, address) in plan.iter_datasets() {
        out.serialize((
            id.to_string(),
            output::never_a_formula(&address.source),
            address.repetition,
            address.axes.map(|value| value.map(|value| value.to_string())),
        ))?;
    }
    Ok(out.flush()?)
}

fn find(plan: &Plan, prefix: &str) -> Result<(DatasetId, Origin, Address), Usage> {
    let wanted = prefix.to_lowercase();
    let mut matches = plan.iter_datasets().filter(|(id, ..)| id.to_string().starts_with(&wanted));
    let missing =
        || Usage(format!("no data set's id begins with `{prefix}`; leave the id out to list them"));
    let (id, origin, address) = matches.next().ok_or_else(missing)?;
    if id.to_string() != wanted && matches.next().is_some() {
        return Err(Usage(format!(
            "several data sets' ids begin with `{prefix}`; give more of it"
        )));
    }
    Ok((id, origin, address))
}

/// Each row's `split` column. In time order, a later row of a group that has trained is unused.
fn sides(rows: usize, splits: &[Split], protocol: Protocol) -> Vec<String> {
    let mut sides = vec!["unused".to_owned(); rows];
    if let [only] = splits {
        for &row in &only.train {
            sides[row] = "train".to_owned();
        }
    }
    for (fold, split) in splits.iter().enumerate() {
        for &row in &split.test {
            sides[row] =
                if protocol == Protocol::Kfold { fold.to_string() } else { "test".to_owned() };
        }
    }
    sides
}

/// A category is its index, and a missing value is an empty cell.
fn print(
    dataset: &Dataset,
    sides: &[String],
    out: &mut csv::Writer<impl Write>,
) -> anyhow::Result<()> {
    let features = (1..=dataset.features.ncols()).map(|column| format!("x{column}"));
    out.write_record(features.chain(["label".to_owned(), "split".to_owned()]))?;
    for ((row, label), side) in dataset.features.rows().into_iter().zip(&dataset.labels).zip(sides)
    {
        let values: Vec<_> = row.iter().map(|&value| (!value.is_nan()).then_some(value)).collect();
        out.serialize((values, label, side))?;
    }
    Ok(out.flush()?)
}
