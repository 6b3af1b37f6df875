//! Training small recurrent networks, and the gradients behind it.
//!
//! A [`tape`] runs the kernel's products and gates forward, and their [`derivatives`] backward.
//! [`Weights`] put a symbol table before it and a softmax after it, which [`fit`] trains as a
//! classifier and [`Generator`] as a source of words. [`Saliency`] differentiates a loaded network.

mod adam;
mod derivatives;
mod draws;
mod export;
mod fit;
mod generator;
mod pass;
mod saliency;
mod tape;
#[cfg(test)]
mod tests;
mod weights;

pub use draws::draw_examples;
pub use fit::{Examples, Fit, Schedule, fit};
pub use generator::Generator;
pub use saliency::Saliency;
pub use weights::Weights;
