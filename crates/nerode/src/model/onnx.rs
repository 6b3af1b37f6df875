//! Models from ONNX files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nerode_core::{Alphabet, Budget};
use nerode_formats::{Vocabulary, read_vocabulary};
use nerode_neural::{
    Backend, Classifier, IdOptions, Metadata, OnnxFile, OutputKind, Settings, Sources, SymbolIds,
};
use serde::{Deserialize, Serialize};

use super::{Model, SourceOptions};
use crate::error::require;
use crate::{Error, Result};

/// What a model's file does not show. Whatever it does show is read from it.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// The symbols, in the order of their ids. With --vocab, or a model that names its symbols, it
    /// picks some of those.
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    pub alphabet: Option<Vec<String>>,
    /// A JSON map from each symbol to its id, or one symbol a line.
    #[arg(long, value_name = "FILE")]
    pub vocab: Option<PathBuf>,
    /// The first id and the special ids.
    #[command(flatten)]
    #[serde(flatten)]
    pub ids: IdOptions,
    /// What the output means; by default, what the graph's last operator shows.
    #[arg(long, value_name = "KIND")]
    pub output: Option<OutputKind>,
    /// Which of the graph's outputs to read; by default, the first.
    #[arg(long, value_name = "NAME")]
    pub output_name: Option<String>,
    /// The class that accepts, against all the others; by default, 1 of two.
    #[arg(long, value_name = "N")]
    pub class: Option<usize>,
    /// What runs the model; by default, the native kernel if it can.
    #[arg(long)]
    pub backend: Option<Backend>,
    /// The memory in which the kernel keeps hidden states; by default, 1024.
    #[arg(long, value_name = "MIB")]
    pub state_cache: Option<usize>,
    /// A program in place of the file, and the cache. [`Model::open`] reads them.
    #[command(flatten)]
    #[serde(flatten)]
    pub source: SourceOptions,
}

/// What a [`Model`] keeps of its ONNX file.
#[derive(Clone)]
pub(super) struct Loaded {
    classifier: Arc<Classifier>,
    sources: Sources,
    /// The settings that decide its answers, as text.
    pub feeding: String,
}

impl Model {
    /// Loads an ONNX model. A graph that hangs while it is tried out ends with `budget`.
    pub fn load(path: impl AsRef<Path>, options: &ModelOptions, budget: &Budget) -> Result<Self> {
        let path = path.as_ref();
        let in_file = |source| Error::Model { path: path.to_owned(), source };
        let file = OnnxFile::read(path).map_err(in_file)?;
        let (settings, sources) = (options.settings(path, file.metadata())?, file.sources().clone());
        let classifier = Classifier::load(file, &settings, budget).map_err(in_file)?;
        let Settings { symbol_ids, ids, output, output_name, class, .. } = &settings;
        let feeding = format!("{:?}", (symbol_ids, ids, output, output_name, class));
        let onnx = Some(Loaded { classifier: classifier.clone(), sources, feeding });
        let (backend, description) = (classifier.backend(), classifier.description());
        let open = move |budget: &Budget| Ok(classifier.oracle(budget)?);
        Ok(Self { onnx, ..Self::custom(settings.alphabet, backend, description, open) })
    }

    /// The SHA-256 of its file and then its weights files, if it has files and they can still be read.
    pub fn sha256(&self) -> Option<String> {
        self.onnx.as_ref()?.sources.sha256().ok()
    }

    /// The network behind it, if it came from an ONNX file.
    pub fn classifier(&self) -> Option<&Arc<Classifier>> {
        Some(&self.onnx.as_ref()?.classifier)
    }
}

impl ModelOptions {
    pub(super) fn settings(&self, path: &Path, metadata: &Metadata) -> Result<Settings> {
        let ids = self.ids.or(metadata.ids);
        let named =
            metadata.alphabet.as_ref().filter(|_| self.alphabet.is_none() || self.ids.first_id.is_none());
        let (alphabet, symbol_ids) = match (&self.vocab, named, &self.alphabet) {
            (Some(vocab), ..) => {
                let vocabulary = read_vocabulary(vocab)?;
                require(
                    !vocabulary.states_ids || self.ids.first_id.is_none(),
                    format!("{} states its ids; drop --first-id", vocab.display()),
                )?;
                self.pick(vocabulary, &ids, vocab)?
            }
            (None, Some(named), None) => (named.clone(), SymbolIds::InOrder),
            (None, Some(named), Some(_)) => {
                let entries = named.names().iter().cloned().zip(0..).collect();
                self.pick(Vocabulary { entries, states_ids: false }, &ids, path)?
            }
            (None, None, Some(names)) => (Alphabet::new(names)?, SymbolIds::InOrder),
            (None, None, None) => {
                return Err(Error::Options(format!(
                    "{} does not name its symbols; give --alphabet a,b,c in the order of their ids, or --vocab FILE",
                    path.display()
                )));
            }
        };
        let defaults = Settings::new(alphabet);
        Ok(Settings {
            symbol_ids,
            ids,
            output: self.output,
            output_name: self.output_name.clone(),
            class: self.class,
            backend: self.backend,
            state_cache_bytes: self
                .state_cache
                .map_or(defaults.state_cache_bytes, |mib| mib.saturating_mul(1 << 20)),
            ..defaults
        })
    }

    /// The symbols that --alphabet picks from a vocabulary; without it, all but the special ones.
    fn pick(&self, vocabulary: Vocabulary, ids: &IdOptions, source: &Path) -> Result<(Alphabet, SymbolIds)> {
        let Vocabulary { entries, states_ids } = vocabulary;
        let first = if states_ids { 0 } else { ids.first_id.unwrap_or(0) };
        let is_symbol = |number: u32| ids.special().all(|(_, id)| id != first.saturating_add(number));
        let alphabet = match &self.alphabet {
            Some(names) => Alphabet::new(names)?,
            None => Alphabet::new(entries.iter().filter(|entry| is_symbol(entry.1)).map(|entry| &entry.0))?,
        };
        let listed = entries.last().map_or(0, |&(_, number)| number as usize + 1);
        let numbers: HashMap<String, u32> = entries.into_iter().collect();
        let number = |name: &String| {
            numbers.get(name).copied().ok_or_else(|| {
                Error::Options(format!(
                    "--alphabet has the symbol {name:?}, which {} does not name",
                    source.display()
                ))
            })
        };
        let places = alphabet.names().iter().map(number).collect::<Result<_>>()?;
        Ok((
            alphabet,
            if states_ids { SymbolIds::Stated(places) } else { SymbolIds::Picked { places, listed } },
        ))
    }
}
