//! ONNX sequence classifiers as oracles.
//!
//! An [`OnnxFile`] is read without trust. A [`Classifier`] finds out how its graph takes words and
//! gives verdicts, and runs it on the general runtime.

mod classifier;
mod error;
mod general;
mod interface;
pub mod limits;
mod onnx;

pub use classifier::{Classifier, Settings};
pub use error::{Error, Result};
pub use interface::{IdOptions, OutputKind, PadSide, SymbolIds};
pub use onnx::{Metadata, OnnxFile, Sources};
