//! What [`ModelOptions`] mean for a model that is code and not a graph: a program, or a function of
//! the caller's that becomes a [`Model::custom`](super::Model::custom).

use std::path::Path;

use nerode_core::{Alphabet, OracleError, Symbol};
use nerode_formats::read_vocabulary;
use nerode_neural::{Encoding, IdOptions, Metadata, OutputKind, Verdict};

use super::ModelOptions;
use crate::error::require;
use crate::{Error, Result};

impl ModelOptions {
    /// The symbols of a model that reads their names. `subject` is what a message calls it.
    pub fn symbols(&self, subject: &str) -> Result<Alphabet> {
        require(
            self.ids == IdOptions::default(),
            format!("{subject} reads symbols; drop the options for ids"),
        )?;
        match (&self.alphabet, &self.vocab) {
            (Some(names), _) => Ok(Alphabet::new(names)?),
            (None, Some(vocab)) => {
                Ok(Alphabet::new(read_vocabulary(vocab)?.entries.into_iter().map(|entry| entry.0))?)
            }
            (None, None) => Err(Error::Options(format!(
                "{subject} needs its symbols; give --alphabet a,b,c or --vocab FILE"
            ))),
        }
    }

    /// The symbols of a model that reads ids, and their ids. `table` is the number of ids that it has,
    /// and `length` the number that it reads, where those are known and fixed.
    pub fn ids(
        &self,
        subject: &str,
        table: Option<usize>,
        length: Option<usize>,
    ) -> Result<(Alphabet, Encoding)> {
        let settings = self.settings(Path::new(subject), &Metadata::default())?;
        let encoding = Encoding::new(&settings, table, length)
            .map_err(|source| Error::Model { path: subject.into(), source })?;
        Ok((settings.alphabet, encoding))
    }

    /// The log-odds that a function's `numbers` for each of `words` stand for. They are probabilities
    /// unless --output says otherwise, with as many for each word as there are `classes`.
    pub fn read_answers<'a>(
        &self,
        alphabet: &Alphabet,
        words: impl Iterator<Item = &'a [Symbol]>,
        numbers: &[f64],
        classes: usize,
    ) -> std::result::Result<Vec<f32>, OracleError> {
        let kind = self.output.unwrap_or(OutputKind::Probability);
        let verdict = Verdict::of_output(kind, classes, self.class).map_err(OracleError::failed)?;
        let read = |(word, numbers): (_, &[f64])| match verdict.log_odds(numbers) {
            log_odds if log_odds.is_nan() => {
                Err(refusal(&alphabet.display(&alphabet.spell(word)), numbers, kind))
            }
            log_odds => Ok(log_odds),
        };
        words.zip(numbers.chunks_exact(classes)).map(read).collect()
    }
}

fn refusal(word: &str, numbers: &[f64], kind: OutputKind) -> OracleError {
    OracleError::failed(match numbers.iter().any(|number| number.is_nan()) {
        true => {
            format!("the model gave NaN for the word {word}; mend it, or keep it from words of that length")
        }
        false => format!(
            "the model gave {numbers:?} for the word {word}, which is no {kind}; say what it gives with \
             --output logit|probability|log-probability|signed"
        ),
    })
}
