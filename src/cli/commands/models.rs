//! `bakeoff models`: what a campaign's `models` may name.

use std::io::Write;

use bakeoff_shared::learn::{Named, PipelineSpec, Setting, families, steps};

pub(crate) fn run() -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    for family in families() {
        writeln!(out, "{}: {}", family.name, family.summary)?;
        for param in family.params {
            writeln!(
                out,
                "    {:<28} {}",
                format!("{} = {}", param.name, param.default),
                param.help
            )?;
        }
        writeln!(out)?;
    }
    for name in PipelineSpec::builtin_names() {
        if let Some(spec) = PipelineSpec::builtin(name).filter(PipelineSpec::is_tuned) {
            let (candidates, folds) = (spec.search.candidates, spec.search.folds);
            writeln!(
                out,
                "{name}: {}, the best of {candidates} random candidates over {folds} folds",
                spec.learner.family()
            )?;
            for (param, setting) in &spec.settings {
                writeln!(out, "    {param} = {}", as_toml(setting))?;
            }
            writeln!(out)?;
        }
    }
    writeln!(out, "bayes: The optimal rule, from the true densities of generated data")?;
    writeln!(out, "\nensemble: A weighted mean of the other models' predictions on a file")?;
    writeln!(out, "\nsteps: What any model can have under `steps`")?;
    for step in steps() {
        let setting = format!("{} = {:?}", step.kind().name(), step.name);
        writeln!(out, "    {setting:<28} {}", step.summary)?;
    }
    Ok(())
}

fn as_toml(setting: &Setting) -> String {
    match setting {
        Setting::Fixed(value) => value.to_string(),
        Setting::Choice(values) => {
            format!("[{}]", values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
        }
        Setting::Uniform(low, high) => format!("{{ uniform = [{low:?}, {high:?}] }}"),
        Setting::LogUniform(low, high) => format!("{{ log_uniform = [{low:?}, {high:?}] }}"),
    }
}
