//! What an extracted folder says to whoever opens it.

use bakeoff_analysis::count;
use bakeoff_shared::{Campaign, Status};
use bakeoff_store::Libraries;

use super::Extraction;
use crate::{Result, Results};

/// The libraries that are installed under another name than they are imported by.
const PACKAGES: [(&str, &str); 3] =
    [("sklearn", "scikit-learn"), ("imblearn", "imbalanced-learn"), ("skopt", "scikit-optimize")];

pub(super) fn commands(campaigns: &[String]) -> Vec<String> {
    let mut commands = Vec::new();
    if let [only] = campaigns {
        commands.push(format!("bakeoff run {only} --db redone.db"));
    } else {
        let databases: Vec<_> = campaigns.iter().map(|name| name.replace(".toml", ".db")).collect();
        let runs = campaigns.iter().zip(&databases);
        commands.extend(runs.map(|(name, database)| format!("bakeoff run {name} --db {database}")));
        commands.push(format!("bakeoff merge {} -o redone.db", databases.join(" ")));
    }
    commands.push("bakeoff status redone.db".to_owned());
    commands
}

pub(super) fn caveats(results: &Results) -> Result<Vec<String>> {
    let (campaign, mut timeouts, mut of_other_numerics) = (results.campaign(), 0_u64, 0_u64);
    results.read(|reader| {
        reader.for_each_task(None, |row| {
            let numerics = campaign.named_model(row.model).map(|model| model.numerics());
            of_other_numerics += u64::from(numerics != Some(row.numerics));
            timeouts += u64::from(row.status == Status::Timeout);
        })
    })?;
    let counts = [
        (results.counts()?.pending, "had not been run yet"),
        (timeouts, "timed out, which depends on the machine"),
        (of_other_numerics, "came from a version with other numerics"),
    ];
    let caveat = |(tasks, cause)| {
        (tasks > 0).then(|| {
            format!("a new run may give another digest, as {} {cause}", count(tasks, "task"))
        })
    };
    Ok(counts.into_iter().filter_map(caveat).collect())
}

pub(super) fn readme(
    campaign: &Campaign,
    extraction: &Extraction,
    libraries: &Libraries,
) -> String {
    let Extraction { commands, digest, caveats, .. } = extraction;
    let (name, version) = (campaign.name(), env!("CARGO_PKG_VERSION"));
    let install = (!libraries.is_empty()).then(|| "pip install -r requirements.txt".to_owned());
    let commands: Vec<_> = install.into_iter().chain(commands.iter().cloned()).collect();
    let mut paragraphs = vec![
        format!("The campaign \"{name}\", extracted by bakeoff {version}."),
        format!("To run it again, in this folder:\n\n    {}", commands.join("\n    ")),
        format!(
            "The last command prints a digest of the results. The original's is:\n\n    {digest}"
        ),
    ];
    paragraphs.extend(caveats.iter().map(|caveat| format!("Warning: {caveat}.")));
    if !(libraries.is_empty() && campaign.own_measures().is_empty()) {
        paragraphs.push(
            "The campaign runs Python code, so read that first. The digest covers whether a Python\n\
             model's tasks succeeded, and not their scores; `bakeoff export` gives those."
                .to_owned(),
        );
    }
    if campaign.sources().any(|source| campaign.file(source).is_some()) {
        paragraphs.push(
            "The files in data/ hold the tables exactly as they were read. `bakeoff dataset` prints\n\
             them as CSV."
                .to_owned(),
        );
    }
    for file in campaign.skipped_files() {
        paragraphs.push(format!("{} could not be read, and is no part of the results.", file.name));
    }
    for source in campaign.sources() {
        let Some(credit) = campaign.credit_of(source) else { continue };
        let citation = credit.citation.as_ref().map(|citation| format!("\n{citation}"));
        paragraphs.push(format!("{source} is {credit}.{}", citation.unwrap_or_default()));
    }
    paragraphs.join("\n\n") + "\n"
}

/// For pip. Names and versions come from workers, so only plain ones become requirements.
pub(super) fn requirements(libraries: &Libraries) -> String {
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c))
    };
    let mut lines = vec!["# The versions that computed the results.".to_owned()];
    for (name, versions) in libraries {
        let package = PACKAGES.iter().find(|(module, _)| module == name).map_or(&**name, |it| it.1);
        for (place, version) in versions.iter().enumerate() {
            let is_required = place == 0 && name != "python" && is_plain(name) && is_plain(version);
            let also = if place > 0 { "also " } else { "" };
            lines.push(if is_required {
                format!("{package}=={version}")
            } else {
                format!("# {also}{} {}", package.escape_debug(), version.escape_debug())
            });
        }
    }
    lines.join("\n") + "\n"
}
