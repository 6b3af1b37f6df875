use nerode_core::limits::MAX_WORD_LENGTH;
use nerode_core::{Budget, CachedOracle, EmptyWord, Oracle, WordBatch};
use nerode_learn::Domain;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Model, Result};

const DEFAULT_MAX_LENGTH: usize = 16;

/// Which words a job is about, and how many it may ask a model.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct QuestionOptions {
    /// The longest word that the result is about; by default 16, or the longest of --words if that is more, and at
    /// most what the model takes.
    #[arg(long, value_name = "N")]
    pub max_length: Option<usize>,
    /// Ask the model about this many distinct words at most, the certificate's included.
    #[arg(long, value_name = "N")]
    pub max_queries: Option<u64>,
    /// The verdict on the empty word, which most networks cannot run or never saw.
    #[arg(long, value_enum, default_value_t)]
    pub empty_word: EmptyWord,
}

impl QuestionOptions {
    pub(crate) fn check(&self) -> Result<()> {
        require(
            self.max_length.is_none_or(|length| (1..=MAX_WORD_LENGTH).contains(&length)),
            format!("--max-length must be from 1 to the limit of {MAX_WORD_LENGTH}"),
        )?;
        require(self.max_queries != Some(0), "--max-queries must be at least 1")
    }

    /// The cache through which a run asks `oracle`.
    pub fn open<'a>(&self, oracle: &'a mut dyn Oracle, budget: &Budget) -> Result<CachedOracle<'a>> {
        require(
            self.empty_word != EmptyWord::Ask || oracle.lengths().contains(&0),
            "the model cannot run the empty word; use --empty-word accept or reject, or leave it unspecified",
        )?;
        Ok(CachedOracle::new(oracle, self.empty_word, budget))
    }

    /// Refuses the user's words if the model can run none of them.
    pub(crate) fn check_words(words: &WordBatch, oracle: &CachedOracle<'_>) -> Result<()> {
        let (shortest, longest) = oracle.lengths().into_inner();
        require(
            words.iter().any(|word| oracle.is_specified(word.len())),
            format!("--words has no word of {shortest} to {longest} symbols, which is what the model takes"),
        )
    }

    /// The words that a run is about. Where the user named no length, `suggested` can raise the default.
    pub fn domain(
        &self,
        model: &Model,
        oracle: &CachedOracle<'_>,
        suggested: Option<usize>,
    ) -> Result<Domain> {
        let (shortest, longest) = oracle.lengths().into_inner();
        let wanted = self.max_length.unwrap_or(suggested.unwrap_or(0).max(DEFAULT_MAX_LENGTH).max(shortest));
        require(
            shortest <= wanted.min(longest),
            format!("the model takes words of {shortest} to {longest} symbols; raise --max-length"),
        )?;
        Ok(Domain::new(model.alphabet().len(), shortest..=wanted.min(longest)))
    }
}
