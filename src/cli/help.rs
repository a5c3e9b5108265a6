//! What `--help` adds to clap's own text: the commands grouped by job, and examples of each.

use clap::builder::styling::Style;
use clap::{Command, CommandFactory};

use super::Cli;

struct Job {
    title: &'static str,
    /// Each command's name and examples. The overview shows the first example.
    commands: &'static [(&'static str, &'static [&'static str])],
}

#[rustfmt::skip]
const JOBS: &[Job] = &[
    Job { title: "Choose and use a model for your own file", commands: &[
        ("compare", &[
            "bakeoff compare churn.csv --target left",
            "bakeoff compare churn.csv --target left --drop customer --cost yes=10",
            "bakeoff compare train.csv --test test.csv --models hgb,logistic",
        ]),
        ("fit", &[
            "bakeoff fit churn.csv --target left -o churn.model",
            "bakeoff fit churn.csv --target left --budget 10m -o churn.model",
            "bakeoff fit churn.db --model hgb -o churn.model",
        ]),
        ("predict", &[
            "bakeoff predict churn.model new.csv -o scored.csv",
            "bakeoff predict churn.model new.csv --keep customer -o scored.parquet",
        ]),
    ]},
    Job { title: "Run a campaign, which is many models on many data sets", commands: &[
        ("init", &["bakeoff init > mine.toml", "bakeoff init study > mine.toml"]),
        ("models", &["bakeoff models"]),
        ("plan", &["bakeoff plan mine.toml --estimate", "bakeoff plan study --json"]),
        ("run", &[
            "bakeoff run mine.toml",
            "bakeoff run quick",
            "bakeoff run mine.db --budget 1h",
            "bakeoff run study --slurm 20",
        ]),
        ("status", &["bakeoff status mine.db"]),
    ]},
    Job { title: "Spread a campaign over machines", commands: &[
        ("coordinator", &[
            "bakeoff coordinator mine.toml",
            "bakeoff coordinator mine.toml --listen 0.0.0.0:7070 --token-file token",
        ]),
        ("worker", &[
            "bakeoff worker --connect http://127.0.0.1:7070",
            "bakeoff worker --connect http://head:7070 --token-file token",
        ]),
        ("merge", &["bakeoff merge a.db b.db -o both.db"]),
    ]},
    Job { title: "Read the results", commands: &[
        ("report", &[
            "bakeoff report mine.db -o report.html",
            "bakeoff report mine.db --metric roc_auc --where 'noise > 0'",
            "bakeoff report mine.db --against rf --tables tables --figures figures",
            "bakeoff report scores.csv --metric accuracy",
        ]),
        ("export", &["bakeoff export mine.db -o results.parquet"]),
        ("predictions", &["bakeoff predictions churn.db --model rf --wrong"]),
        ("dataset", &[
            "bakeoff dataset mine.db",
            "bakeoff dataset mine.db 3fa9 --plot data.svg",
        ]),
    ]},
    Job { title: "Let others check the results", commands: &[
        ("verify", &["bakeoff verify mine.db --sample 200"]),
        ("extract", &["bakeoff extract mine.db -o supplement"]),
    ]},
    Job { title: "Other commands", commands: &[
        ("skew", &["bakeoff skew -o skew.html"]),
        ("completions", &["bakeoff completions bash > bakeoff.bash"]),
    ]},
];

/// Each command's name and examples, job by job.
pub(crate) fn commands() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    JOBS.iter().flat_map(|job| job.commands).copied()
}

/// The whole command line. Clap cannot group commands, so only its template is replaced, and the
/// completions still find every command.
pub(crate) fn command() -> Command {
    let mut cli = Cli::command();
    let heading = *cli.get_styles().get_header();
    for (name, examples) in commands() {
        let text = format!("{heading}Examples:{heading:#}\n  {}", examples.join("\n  "));
        cli = cli.mut_subcommand(name, |command| command.after_help(text));
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{heading}Options:{heading:#}\n{{options}}{{after-help}}",
        overview(&cli)
    );
    cli.help_template(template)
}

fn overview(cli: &Command) -> String {
    let styles = cli.get_styles();
    let (heading, literal, faint) =
        (styles.get_header(), styles.get_literal(), Style::new().dimmed());
    let width = cli.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut text = String::new();
    for job in JOBS {
        text += &format!("{heading}{}:{heading:#}\n", job.title);
        for (name, examples) in job.commands {
            let about = cli.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            text += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
            text += &format!("  {:width$}    {faint}$ {}{faint:#}\n", "", examples[0]);
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_belongs_to_one_job() {
        let cli = Cli::command();
        let shown = cli.get_subcommands().filter(|command| !command.is_hide_set());
        let mut names: Vec<_> = shown.map(Command::get_name).collect();
        let mut grouped: Vec<_> = commands().map(|(name, _)| name).collect();
        names.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, names);
    }

    #[test]
    fn every_example_parses_as_its_command_and_is_in_its_help() {
        for (name, examples) in commands() {
            let help = command().try_get_matches_from(["bakeoff", name, "--help"]);
            let help = help.expect_err("help ends the parsing").to_string();
            for example in examples {
                let words = shlex::split(example).expect("its quotes are closed");
                let arguments = words.iter().take_while(|word| *word != ">");
                match command().try_get_matches_from(arguments) {
                    Ok(matches) => assert_eq!(matches.subcommand_name(), Some(name)),
                    Err(error) => panic!("{example}: {error}"),
                }
                assert!(help.contains(example), "{help}");
            }
        }
    }

    /// Clap does not wrap a template.
    #[test]
    fn the_overview_fits_80_columns() {
        let help = command().term_width(80).render_help().to_string();
        assert!(help.contains("Read the results:\n  report "), "{help}");
        assert_eq!(help.lines().find(|line| line.len() > 80), None);
    }
}
