//! The parts of OpenML's answers that we read. They are asked for as XML, as its own client does.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    quick_xml::de::from_reader(std::io::BufReader::new(file))
        .map_err(|error| format!("this is not the XML of OpenML's API: {error}"))
}

#[derive(Deserialize)]
pub(super) struct Error {
    code: u32,
    message: String,
}

impl Error {
    pub(super) fn is_overload(&self) -> bool {
        self.code == 107
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = match self.code {
            107 => "; try again later",
            111 | 151 | 601 => {
                "; check the number, as studies, tasks and data sets each have their own"
            }
            112 | 602 => "; it is private, and bakeoff reads only what is public",
            _ => "",
        };
        let message: String = self.message.trim().chars().take(200).collect();
        write!(f, "OpenML's error {}, {message:?}{advice}", self.code)
    }
}

#[derive(Deserialize)]
pub(super) struct Study {
    pub(super) name: String,
    #[serde(default)]
    pub(super) tasks: Ids,
    #[serde(default)]
    pub(super) data: Ids,
}

#[derive(Default, Deserialize)]
pub(super) struct Ids {
    #[serde(default, rename = "$value")]
    pub(super) ids: Vec<Id>,
}

#[derive(Deserialize)]
pub(super) enum Id {
    #[serde(rename = "task_id")]
    Task(u32),
    #[serde(rename = "data_id")]
    Data(u32),
}

#[derive(Deserialize)]
pub(super) struct Task {
    pub(super) task_type_id: u32,
    #[serde(default)]
    pub(super) task_type: String,
    pub(super) input: Vec<Input>,
}

#[derive(Deserialize)]
pub(super) struct Input {
    pub(super) data_set: Option<SourceData>,
    pub(super) estimation_procedure: Option<Procedure>,
}

#[derive(Deserialize)]
pub(super) struct SourceData {
    pub(super) data_set_id: u32,
    pub(super) target_feature: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Procedure {
    pub(super) data_splits_url: Option<String>,
    #[serde(default)]
    parameter: Vec<Parameter>,
}

#[derive(Deserialize)]
struct Parameter {
    #[serde(rename = "@name")]
    name: String,
    #[serde(default, rename = "$text")]
    value: String,
}

impl Procedure {
    /// A parameter that does not apply is empty.
    pub(super) fn number(&self, name: &str) -> Option<u32> {
        self.parameter.iter().find(|parameter| parameter.name == name)?.value.trim().parse().ok()
    }
}

#[derive(Deserialize)]
pub(super) struct Description {
    pub(super) name: String,
    pub(super) url: String,
    pub(super) md5_checksum: Option<String>,
    pub(super) status: Option<String>,
    pub(super) default_target_attribute: Option<String>,
    pub(super) row_id_attribute: Option<String>,
    #[serde(default)]
    pub(super) ignore_attribute: Vec<String>,
    pub(super) licence: Option<String>,
    #[serde(default)]
    pub(super) creator: Vec<String>,
    pub(super) citation: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Features {
    pub(super) feature: Vec<Feature>,
}

#[derive(Deserialize)]
pub(super) struct Feature {
    pub(super) name: String,
    #[serde(default)]
    pub(super) is_ignore: bool,
    #[serde(default)]
    pub(super) is_row_identifier: bool,
}

#[derive(Deserialize)]
pub(super) struct Qualities {
    quality: Vec<Quality>,
}

#[derive(Deserialize)]
struct Quality {
    name: String,
    #[serde(default)]
    value: String,
}

impl Qualities {
    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.quality.iter().find(|quality| quality.name == name)?.value.trim().parse().ok()
    }
}
