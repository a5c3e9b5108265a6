//! `bakeoff man`: one man page for every command, for the release archive.

use std::io::Write;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::cli::{Cli, help};

pub(crate) fn run() -> anyhow::Result<()> {
    let (mut cli, mut out) = (Cli::command(), std::io::stdout().lock());
    // A command learns its full name only once the whole is built.
    cli.build();
    let man = Man::new(cli.clone());
    man.render_title(&mut out)?;
    man.render_name_section(&mut out)?;
    man.render_synopsis_section(&mut out)?;
    man.render_options_section(&mut out)?;
    for (name, examples) in help::commands() {
        if let Some(command) = cli.find_subcommand(name) {
            write_section(command, examples, &mut out)?;
        }
    }
    Ok(())
}

fn write_section(command: &Command, examples: &[&str], out: &mut dyn Write) -> anyhow::Result<()> {
    let title = format!("BAKEOFF {}", command.get_name().to_uppercase());
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("SH", [&*title]).text([roman(about)]).to_writer(out)?;

    let (man, mut sections) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut sections)?;
    man.render_options_section(&mut sections)?;
    // The sections of a command's own page are subsections here.
    out.write_all(String::from_utf8(sections)?.replace("\n.SH ", "\n.SS ").as_bytes())?;

    let mut roff = Roff::new();
    roff.control("SS", ["EXAMPLES"]).control("nf", []);
    for &example in examples {
        roff.text([roman(example)]);
    }
    Ok(roff.control("fi", []).to_writer(out)?)
}
