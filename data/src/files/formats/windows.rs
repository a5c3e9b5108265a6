//! A stream of bytes as text, a window of whole lines at a time.

use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult};
use memchr::memchr_iter;

use super::{encoding, not_text, with_line_feeds};
use crate::files::FileOptions;
use crate::files::error::{Refusal, refusal};
use crate::files::message::setting;
use crate::files::raw::{MAX_BYTES, too_many_bytes};

const READ_BYTES: u64 = 256 << 10;
const WINDOW_BYTES: usize = 2 << 20;
/// A window of a wide table grows until it has enough lines to tell the layout from.
const FEWEST_LINES: usize = 256;
const WIDE_WINDOW_BYTES: usize = 16 << 20;
const MAX_ROW_MIB: usize = 64;

/// Says what a failure to read means.
pub(super) type Failed<'a> = &'a dyn Fn(io::Error) -> Refusal;

pub(super) struct Windows<'a> {
    input: &'a mut dyn Read,
    failed: Failed<'a>,
    decoder: Decoder,
    /// What has been decoded and not yet passed, with "\n" for every kind of line end.
    text: String,
    /// The lines that end in `text`, and those above it.
    lines: usize,
    pub lines_above: usize,
    /// Whether the last character was a carriage return, whose line feed may follow.
    is_in_line_end: bool,
    pub is_last: bool,
}

impl<'a> Windows<'a> {
    pub(super) fn new(
        input: &'a mut dyn Read,
        failed: Failed<'a>,
        options: &FileOptions,
    ) -> Result<Self, Refusal> {
        let (decoder, text) = (encoding(options)?.new_decoder(), String::new());
        Ok(Self {
            input,
            failed,
            decoder,
            text,
            lines: 0,
            lines_above: 0,
            is_in_line_end: false,
            is_last: false,
        })
    }

    /// From where the last window was [passed](Self::pass).
    pub(super) fn window(&mut self) -> Result<&str, Refusal> {
        if self.text.len() > MAX_ROW_MIB << 20 {
            let refusal = refusal!(
                TooLarge,
                "the row is past the limit of {MAX_ROW_MIB} MiB; if a quote is never closed, mend \
                 it, or pass ",
                setting("quote", "none"),
            );
            return Err(refusal.at_line(self.lines_above + 1));
        }
        // Doubling keeps a long row from being split over and over.
        let least = WINDOW_BYTES.max(2 * self.text.len());
        let is_narrow =
            |this: &Self| this.lines < FEWEST_LINES && this.text.len() < WIDE_WINDOW_BYTES;
        while !self.is_last && (self.text.len() < least || is_narrow(self)) {
            self.read()?;
        }
        let end = self.text.rfind('\n').map_or(0, |last| last + 1);
        Ok(if self.is_last { &self.text } else { &self.text[..end] })
    }

    /// Moves past the first `bytes` of the window.
    pub(super) fn pass(&mut self, bytes: usize) {
        self.text.drain(..bytes);
        let left = count_lines(&self.text);
        (self.lines_above, self.lines) = (self.lines_above + self.lines - left, left);
    }

    /// All that has not been passed.
    pub(super) fn rest(mut self) -> Result<String, Refusal> {
        while !self.is_last && self.text.len() <= MAX_BYTES {
            self.read()?;
        }
        if self.text.len() > MAX_BYTES { Err(too_many_bytes()) } else { Ok(self.text) }
    }

    fn read(&mut self) -> Result<(), Refusal> {
        let mut bytes = Vec::with_capacity(READ_BYTES as usize);
        self.input.take(READ_BYTES).read_to_end(&mut bytes).map_err(self.failed)?;
        self.is_last = (bytes.len() as u64) < READ_BYTES;
        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&bytes, &mut text, self.is_last);

        let was_in_line_end = std::mem::replace(&mut self.is_in_line_end, text.ends_with('\r'));
        if was_in_line_end && text.starts_with('\n') {
            text.remove(0);
        }
        let text = with_line_feeds(text);
        self.lines += count_lines(&text);
        self.text.push_str(&text);
        // A NUL this early is UTF-16 without its mark, or no text at all.
        if self.lines_above == 0 && self.text.bytes().take(4).any(|byte| byte == 0) {
            return Err(not_text(1, self.decoder.encoding()));
        } else if result != DecoderResult::InputEmpty {
            return Err(not_text(self.lines_above + self.lines + 1, self.decoder.encoding()));
        }
        Ok(())
    }
}

fn count_lines(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}
