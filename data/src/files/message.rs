//! Words for a file's owner, in which options stay unspelled until an interface names them.

use crate::Vocabulary;

/// Joins format strings, [`option`]s, [`setting`]s and other messages.
macro_rules! message {
    (@part $text:literal) => { $crate::files::message::Message::from(format!($text)) };
    (@part $other:expr) => { $crate::files::message::Message::from($other) };
    ($($part:expr),+ $(,)?) => {
        $crate::files::message::Message::join([$($crate::files::message::message!(@part $part)),+], "")
    };
}
pub(super) use message;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Message(Vec<Phrase>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Phrase {
    Text(String),
    Option(&'static str),
    Setting(&'static str, String),
}

/// The option with this key.
pub(super) fn option(key: &'static str) -> Message {
    Message(vec![Phrase::Option(key)])
}

/// The option with a value, unless that is too long to read or unsafe on a terminal.
pub(super) fn setting(key: &'static str, value: &str) -> Message {
    let is_fit = value.len() <= 80 && !value.contains(char::is_control);
    if is_fit { Message(vec![Phrase::Setting(key, value.to_owned())]) } else { option(key) }
}

impl Message {
    pub(super) fn join(messages: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut phrases = Vec::new();
        for message in messages {
            if !phrases.is_empty() && !separator.is_empty() {
                phrases.push(Phrase::Text(separator.to_owned()));
            }
            phrases.extend(message.0);
        }
        Self(phrases)
    }

    pub(super) fn worded(&self, vocabulary: &dyn Vocabulary) -> String {
        let word = |phrase: &Phrase| match phrase {
            Phrase::Text(text) => text.clone(),
            Phrase::Option(key) => vocabulary.option(key),
            Phrase::Setting(key, value) => vocabulary.setting(key, value),
        };
        self.0.iter().map(word).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Phrase::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
