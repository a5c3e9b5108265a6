//! `bakeoff models`: what a campaign's `models` may name.

use std::io::Write;

use bakeoff_shared::learn::{ModelSpec, Setting, families};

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
    for name in ModelSpec::builtin_names() {
        if let Some(spec) = ModelSpec::builtin(name).filter(ModelSpec::is_tuned) {
            let (candidates, folds) = (spec.search.candidates, spec.search.folds);
            writeln!(
                out,
                "{name}: {}, the best of {candidates} random candidates over {folds} folds",
                spec.family
            )?;
            for (param, setting) in &spec.settings {
                writeln!(out, "    {param} = {}", as_toml(setting))?;
            }
            writeln!(out)?;
        }
    }
    Ok(writeln!(out, "bayes: The optimal rule, from the true densities of generated data")?)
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
