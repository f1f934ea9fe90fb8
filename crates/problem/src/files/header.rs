use std::path::Path;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Error;

const MAX_BYTES: u64 = 1 << 30;

/// The fields by which a JSON file of restab says what it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    format: String,
    version: u64,
}

impl Header {
    pub fn new(format: &str, version: u64) -> Self {
        Self { format: format.to_owned(), version }
    }

    /// Reads a file that must have this header. `kind` is what a message calls such a file.
    pub fn open<T: DeserializeOwned>(&self, path: &Path, kind: &str) -> Result<T, Error> {
        let text = super::read(path, MAX_BYTES)?;
        let path = path.display();
        let refuse = |cause: String| Error::Input(format!("{path} is not {kind}: {cause}"));
        match serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))? {
            Self { format, .. } if format != self.format => {
                Err(refuse(format!("its `format` is not \"{}\"", self.format)))
            }
            Self { version, .. } if version != self.version => Err(Error::Input(format!(
                "{path} has format version {version}, and this restab reads version {}",
                self.version
            ))),
            _ => serde_json::from_str(&text).map_err(|error| refuse(error.to_string())),
        }
    }
}
