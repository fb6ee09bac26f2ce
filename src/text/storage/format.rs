//! How a file's bytes stand for its text. Line endings are not here: they stay in the text.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

pub use encoding_rs::Encoding;

use crate::words::line_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self {
            encoding: UTF_8,
            has_bom: false,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bom = if self.has_bom { " with BOM" } else { "" };
        write!(f, "{}{bom}", self.encoding.name())
    }
}

/// Why saving the text would not give back the file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("byte 0x{byte:02X} on line {line} is not valid {encoding}")]
    Invalid {
        byte: u8,
        line: usize,
        encoding: &'static str,
    },
    #[error("saving it as {0} would change bytes that you did not edit")]
    Irreversible(&'static str),
}

impl Format {
    /// The encoding is the one chosen, or the BOM's, or UTF-8. Nothing is guessed.
    pub(super) fn of(bytes: &[u8], chosen: Option<&'static Encoding>) -> Self {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let encoding = chosen.or(marked).unwrap_or(UTF_8);
        Self {
            encoding,
            has_bom: marked == Some(encoding),
        }
    }

    /// The encoding to ask for when reading the file again, where its bytes cannot tell.
    pub fn chosen_encoding(self) -> Option<&'static Encoding> {
        (!self.has_bom && self.encoding != UTF_8).then_some(self.encoding)
    }

    pub(super) fn is_utf16(self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }

    pub(super) fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, Option<Flaw>) {
        let (text, had_errors) = self.encoding.decode_with_bom_removal(bytes);
        let flaw = match text {
            _ if had_errors => Some(self.first_invalid(bytes)),
            // The text is the file's own bytes.
            Cow::Borrowed(_) => None,
            _ if self.encode(&text).is_ok_and(|again| again == bytes) => None,
            _ => Some(Flaw::Irreversible(self.encoding.name())),
        };
        (text, flaw)
    }

    fn first_invalid(self, bytes: &[u8]) -> Flaw {
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut before = String::with_capacity(room.unwrap_or_default());
        let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut before, true);
        let back = match result {
            DecoderResult::Malformed(length, past) => usize::from(length + past),
            _ => 0,
        };
        Flaw::Invalid {
            byte: bytes.get(read - back).copied().unwrap_or_default(),
            line: line_number(&before, before.len()),
            encoding: self.encoding.name(),
        }
    }

    /// Fails with the byte offset of the first character that the encoding lacks.
    pub(super) fn encode(self, text: &str) -> Result<Vec<u8>, usize> {
        let bom = if self.has_bom { "\u{feff}" } else { "" };
        // encoding_rs only decodes UTF-16.
        let units = bom.encode_utf16().chain(text.encode_utf16());
        if self.encoding == UTF_16LE {
            return Ok(units.flat_map(u16::to_le_bytes).collect());
        } else if self.encoding == UTF_16BE {
            return Ok(units.flat_map(u16::to_be_bytes).collect());
        }
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok([bom.as_bytes(), &bytes].concat()),
            _ => {
                let is_lacking = |c: char| self.encoding.encode(c.encode_utf8(&mut [0; 4])).2;
                Err(text.find(is_lacking).unwrap_or_default())
            }
        }
    }
}
