use nerode_core::{AlphabetError, DfaError, OracleError};

/// Why a job gave no result. The message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or does not fit the others.
    #[error("{0}")]
    Options(String),
    /// The symbols are no alphabet, or a word has an unknown one.
    #[error(transparent)]
    Alphabet(#[from] AlphabetError),
    /// An automaton is malformed or too large.
    #[error(transparent)]
    Dfa(#[from] DfaError),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] nerode_formats::Error),
    /// A solver is missing or failed, or a question is too large for its engine.
    #[error(transparent)]
    Identify(#[from] nerode_identify::Error),
    /// A model could not be loaded.
    #[error("{}: {source}", path.display())]
    Model {
        /// The model's file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        source: nerode_neural::Error,
    },
    /// The model failed while it was asked.
    #[error(transparent)]
    Oracle(#[from] OracleError),
}

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses the options with `message` unless `holds`.
pub(crate) fn require(holds: bool, message: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Options(message.into())) }
}

/// Refuses an option that is not strictly between 0 and 1.
pub(crate) fn require_probability(option: &str, value: f64) -> Result<()> {
    require(value > 0.0 && value < 1.0, format!("{option} must be above 0 and below 1, not {value}"))
}
