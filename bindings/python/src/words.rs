//! Words and samples, from files or from memory.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::Alphabet;
use nerode::formats::{self, ValueKind, WordList};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

use crate::error::exception;
use crate::options::{symbol_mode, variant};
use crate::session::Session;

/// The words of a list in memory.
enum Spelled {
    /// Each is a text, which is divided as a line of a file is.
    Texts(Vec<PyBackedStr>),
    /// Each is the names of its symbols.
    Names(Vec<Vec<PyBackedStr>>),
}

impl Spelled {
    fn new(words: &[Bound<'_, PyAny>]) -> PyResult<Self> {
        Ok(match words.iter().all(|word| word.is_instance_of::<PyString>()) {
            true => Self::Texts(words.iter().map(|word| word.extract()).collect::<PyResult<_>>()?),
            false => Self::Names(words.iter().map(names).collect::<PyResult<_>>()?),
        })
    }
}

/// The names of a word's symbols. A symbol that is no text, such as a number, is known by its `str`.
pub fn names(word: &Bound<'_, PyAny>) -> PyResult<Vec<PyBackedStr>> {
    word.try_iter()?.map(|symbol| symbol?.str()?.try_into()).collect()
}

pub fn alphabet(names: Option<Vec<String>>) -> PyResult<Option<Alphabet>> {
    names.map(Alphabet::new).transpose().map_err(exception)
}

/// Words over a model's alphabet, with the labels that they have.
#[pyclass(frozen, module = "nerode._native")]
pub struct Words(pub Arc<WordList>);

#[pymethods]
impl Words {
    #[new]
    fn new(
        words: Vec<Bound<'_, PyAny>>,
        values: Option<Vec<f64>>,
        kind: Option<&str>,
        alphabet: Vec<String>,
        symbols: &str,
    ) -> PyResult<Self> {
        if let Some(values) = values {
            let sample = Sample::new(words, values, kind, Some(alphabet), symbols)?.0;
            let labels = sample.rows.weights().iter().map(|&confidence| Some(confidence > 0.0)).collect();
            return Ok(Self(Arc::new(WordList { words: sample.rows.words().clone(), labels })));
        }
        let alphabet = Alphabet::new(alphabet).map_err(exception)?;
        let list = match Spelled::new(&words)? {
            Spelled::Texts(texts) => {
                WordList::from_texts(texts.iter().map(AsRef::as_ref), &alphabet, symbol_mode(symbols)?)
            }
            Spelled::Names(names) => WordList::from_names(names, &alphabet),
        };
        Ok(Self(Arc::new(list.map_err(|error| exception(error.in_file("the words")))?)))
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        session: &Session,
        path: PathBuf,
        alphabet: Vec<String>,
        symbols: &str,
    ) -> PyResult<Self> {
        let mode = symbol_mode(symbols)?;
        let read = move |_: &_| Ok(formats::read_word_list(&path, &Alphabet::new(alphabet)?, mode)?);
        session.run(py, read).map(|list| Self(Arc::new(list)))
    }
}

#[pyclass(frozen, module = "nerode._native")]
pub struct Sample(pub Arc<formats::Sample>);

#[pymethods]
impl Sample {
    /// Without `kind`, the values are of the narrowest kind that holds them all.
    #[new]
    fn new(
        words: Vec<Bound<'_, PyAny>>,
        values: Vec<f64>,
        kind: Option<&str>,
        alphabet: Option<Vec<String>>,
        symbols: &str,
    ) -> PyResult<Self> {
        let kind =
            kind.map_or_else(|| Ok(ValueKind::infer(values.iter().copied())), |kind| variant("kind", kind))?;
        let alphabet = self::alphabet(alphabet)?;
        let sample = match Spelled::new(&words)? {
            Spelled::Texts(texts) => {
                let rows = texts.iter().map(AsRef::as_ref).zip(values);
                formats::Sample::from_texts(rows, kind, alphabet.as_ref(), symbol_mode(symbols)?)
            }
            Spelled::Names(names) => {
                formats::Sample::from_rows(names.into_iter().zip(values), kind, alphabet.as_ref())
            }
        };
        Ok(Self(Arc::new(sample.map_err(|error| exception(error.in_file("the sample")))?)))
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        session: &Session,
        path: PathBuf,
        alphabet: Option<Vec<String>>,
        symbols: &str,
    ) -> PyResult<Self> {
        let (alphabet, mode) = (self::alphabet(alphabet)?, symbol_mode(symbols)?);
        let read = move |_: &_| Ok(formats::read_sample(&path, alphabet.as_ref(), mode)?);
        session.run(py, read).map(|sample| Self(Arc::new(sample)))
    }
}
