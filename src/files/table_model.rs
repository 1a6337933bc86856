//! A [`Table`] model as a JSON file.

use crate::{
    error::{Error, Result},
    models::Table,
};
use serde::Deserialize;
use std::{fs::File, io::Read, path::Path};

/// Room for the largest table, with all its digits and indented.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Fields {
    values: Vec<f64>,
    prior: Vec<f64>,
    likelihood: Vec<Vec<f64>>,
}

impl Table {
    /// Reads the arguments of [`new`](Self::new) from a JSON file of up to 16 MB. Other fields are ignored.
    ///
    /// ```json
    /// {"values": [0.25, 0.75], "prior": [0.5, 0.5], "likelihood": [[0.75, 0.25], [0.25, 0.75]]}
    /// ```
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| Error::read(path, cause))? as u64 > MAX_BYTES {
            let path = path.display();
            return Err(Error::TooLarge(format!("{path} is beyond the limit of 16 MB; use fewer values or digits")));
        }
        let fault = |cause: String| Error::Data(format!("{}: {cause}", path.display()));
        let Fields { values, prior, likelihood } = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
            fault(format!(r#"{cause}; a table is JSON such as {{"values": [0, 1], "prior": [0.5, 0.5], "likelihood": [[0.8, 0.2], [0.2, 0.8]]}}"#))
        })?;
        Self::new(&values, &prior, &likelihood).map_err(|cause| fault(cause.to_string()))
    }
}
