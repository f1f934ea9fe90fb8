//! From bytes to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::{Flaw, dot};
use crate::Error;

/// A file is UTF-8, unless its byte order mark, its XML declaration or DOT's `charset` says otherwise.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String, Error> {
    let label = declared(&String::from_utf8_lossy(&bytes));
    let encoding = match &label {
        // A label that could be read as ASCII cannot truly name UTF-16, which has no output.
        Some(label) => {
            Encoding::for_label(label.as_bytes()).map_or(UTF_8, Encoding::output_encoding)
        }
        None => UTF_8,
    };
    let (text, encoding, is_malformed) = encoding.decode(&bytes);
    if is_malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let cause = format!("this line is not {}; save the file as UTF-8", encoding.name());
        return Err(Flaw::at(at, cause).locate(&text));
    }
    Ok(match text {
        // This spares a copy of a large file.
        Cow::Borrowed(same) if same.len() == bytes.len() => {
            String::from_utf8(bytes).expect("it was decoded as it is")
        }
        other => other.into_owned(),
    })
}

fn declared(text: &str) -> Option<String> {
    let Some(declaration) = text.strip_prefix("<?xml") else { return dot::charset(text) };
    let value = declaration.split_once("?>")?.0.split_once("encoding")?.1;
    value.split(['"', '\'']).nth(1).map(str::to_owned)
}
