//! What makes two models the same, for a cache.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Model;

#[derive(Serialize, Deserialize)]
pub(super) struct Identity {
    /// The command, the hash of the ONNX file, or the description.
    name: String,
    /// A hash of the alphabet and, for an ONNX file, of how it is fed and read.
    settings: String,
    /// The hashes of the files that a command names: its script or its weights.
    files: BTreeMap<String, String>,
}

impl Identity {
    pub fn of(model: &Model) -> Self {
        let name = match (&model.command, model.sha256()) {
            (Some(words), _) => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
            (None, Some(hash)) => format!("the ONNX file with SHA-256 {hash}"),
            (None, None) => model.description.clone(),
        };
        let feeding = model.onnx.as_ref().map(|onnx| &onnx.feeding);
        let settings =
            format!("{:x}", Sha256::digest(serde_json::json!([model.alphabet, feeding]).to_string()));
        let paths = model
            .command
            .iter()
            .flatten()
            .flat_map(|word| [Some(&**word), word.split_once('=').map(|pair| pair.1)]);
        let files =
            paths.flatten().filter_map(|path| Some((path.to_owned(), file_hash(Path::new(path))?))).collect();
        Self { name, settings, files }
    }

    /// How this differs from the identity that a cache stored. A file that was not there, or was empty, when
    /// the cache was made is the program's own output, and does not count.
    pub fn difference(&self, stored: &Self) -> Option<String> {
        if self.name != stored.name {
            Some(format!("it holds the answers of `{}`", stored.name))
        } else if self.settings != stored.settings {
            Some("its alphabet or its model options were different".to_owned())
        } else {
            let changed = stored.files.iter().find(|&(path, hash)| self.files.get(path) != Some(hash));
            changed.map(|(path, _)| format!("{path} has changed since it was made"))
        }
    }
}

fn file_hash(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?;
    let mut hash = Sha256::new();
    std::io::copy(&mut File::open(path).ok()?, &mut hash).ok()?;
    Some(format!("{:x}", hash.finalize()))
}
