//! Names for the files that go with a printed campaign.

use std::collections::BTreeSet;

const MAX_STEM_CHARS: usize = 60;

/// Gives out names for the files of one folder. Whatever they are made from, they hold no separator
/// or wildcard, and differ in more than their letter case.
#[derive(Default)]
#[doc(hidden)]
pub struct FileNames(BTreeSet<String>);

impl FileNames {
    pub fn add(&mut self, name: &str, ending: &str) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let stem: String = name.chars().take(MAX_STEM_CHARS).map(plain).collect();
        let (mut file, mut number) = (format!("{stem}.{ending}"), 1);
        while !self.0.insert(file.to_lowercase()) {
            number += 1;
            file = format!("{stem}-{number}.{ending}");
        }
        file
    }
}

/// The Python sources of a campaign, each once, in a file named after its first user.
#[derive(Default)]
#[doc(hidden)]
pub struct PythonFiles {
    names: FileNames,
    /// Each file's name and its source.
    pub files: Vec<(String, String)>,
}

impl PythonFiles {
    /// As a campaign file writes it: `file.py:name` or, with no source, the name alone.
    pub(super) fn reference(&mut self, name: &str, source: Option<&str>) -> String {
        let Some(source) = source else { return name.to_owned() };
        let at = self.files.iter().position(|(_, known)| known == source).unwrap_or_else(|| {
            self.files.push((self.names.add(name, "py"), source.to_owned()));
            self.files.len() - 1
        });
        format!("{}:{name}", self.files[at].0)
    }
}
