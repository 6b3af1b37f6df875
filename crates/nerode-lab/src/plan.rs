//! Plans as users write them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use nerode::formats::{self, read_text};
use nerode::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The name and the TOML text of each plan that is built in.
pub const BUILT_IN_PLANS: [(&str, &str); 2] = [
    ("counterexample-search", include_str!("../plans/counterexample-search.toml")),
    ("confidence-oracles", include_str!("../plans/confidence-oracles.toml")),
];

/// Options by name, in the order in which they were written.
pub(crate) type Settings = IndexMap<String, Value>;

/// What each run of a plan does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Job {
    #[default]
    Extract,
    Identify,
}

/// Cases × configurations × repeats. `docs/experiments.md` describes the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(default)]
    pub(crate) job: Job,
    #[serde(default = "once")]
    pub(crate) repeats: usize,
    #[serde(default)]
    pub(crate) seed: u64,
    #[serde(default)]
    pub(crate) options: Settings,
    #[serde(default)]
    pub(crate) train: Settings,
    pub(crate) cases: Vec<PlannedCase>,
    #[serde(default)]
    pub(crate) configurations: Vec<Settings>,
    /// The file, or the name of a plan that is built in. The plan's paths start from its folder.
    #[serde(skip)]
    source: PathBuf,
}

fn once() -> usize {
    1
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlannedCase {
    pub name: String,
    /// A path, `re:PATTERN`, or the DFA itself.
    pub automaton: Option<Value>,
    pub model: Option<PathBuf>,
    pub words: Option<PathBuf>,
    #[serde(default)]
    pub model_options: Settings,
    #[serde(default)]
    pub train: Settings,
    #[serde(default)]
    pub options: Settings,
}

impl Plan {
    /// The text of a plan that is built in, or else of the file `source`.
    pub fn text(source: &Path) -> Result<String> {
        if let Some((_, text)) = BUILT_IN_PLANS.iter().find(|(name, _)| source == *name) {
            return Ok((*text).to_owned());
        }
        if source.extension().is_none() && source != "-" && !source.exists() {
            let names = BUILT_IN_PLANS.map(|(name, _)| name).join(" or ");
            return Err(Error::Options(format!(
                "there is no plan {}; name a TOML file, {names}",
                source.display()
            )));
        }
        Ok(read_text(source)?)
    }

    /// Reads a plan that is built in, or else the file `source`.
    pub fn read(source: &Path) -> Result<Self> {
        Self::parse(&Self::text(source)?, source)
    }

    /// Parses TOML text, as if it were that of the file `source`.
    pub fn parse(text: &str, source: &Path) -> Result<Self> {
        let plan = toml::from_str(text).map_err(|error| {
            let line = error.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
            formats::Error::new(error.message()).at(line).in_file(source.display())
        })?;
        Ok(Self { source: source.to_owned(), ..plan })
    }

    /// An error in this plan.
    pub(crate) fn fault(&self, message: impl Display) -> Error {
        formats::Error::new(message).in_file(self.source.display()).into()
    }

    /// A path of this plan, as any process can open it.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        let path = self.source.with_file_name("").join(path);
        std::path::absolute(&path).unwrap_or(path)
    }
}

/// The options that `layers` set, the later over the earlier. An error names the setting at fault.
pub(crate) fn typed<T: Default + Serialize + DeserializeOwned>(layers: &[&Settings]) -> Result<T> {
    nerode::options_by_name(layers.iter().copied().flatten())
}
