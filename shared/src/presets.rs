//! The built-in campaigns. Each is an ordinary campaign file, which `bakeoff init` prints.

macro_rules! presets {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../presets/", $name, ".toml")))),+]
    };
}

/// Each preset's name and text.
pub const PRESETS: &[(&str, &str)] = presets![
    "quick",
    "study",
    "study-initial",
    "scaling",
    "multiclass",
    "multimodal",
    "frontier",
    "cc18",
    "why-tuning",
    "why-auc-half",
    "why-overlap",
    "why-resampling"
];

pub fn preset(name: &str) -> Option<&'static str> {
    PRESETS.iter().find(|&&(known, _)| known == name).map(|&(_, text)| text)
}
