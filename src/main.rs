//! The command line. Results go to standard output; progress and logs go to standard error.

mod cli;
mod commands;
mod exit;
mod flags;
mod logging;
mod output;
mod progress;
mod signals;
mod slurm;
mod source;
mod supervise;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    logging::start(cli.log_format);
    exit::code(cli.command.run())
}
