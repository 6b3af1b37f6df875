//! Everything that asks an oracle: learners, discovery, witness search and the certificate.

mod certificate;

mod labelled;
mod learner;
pub mod pac;

pub use certificate::{
    Bound, DEFAULT_DRAWS, Distribution, Draws, Guarantee, Reserve, Tally, clopper_pearson, draws_needed,
    percent,
};
pub use labelled::Labelled;
pub use learner::{LStar, Learner, Limits, Sifting, TreeLearner, without_unspecified};
