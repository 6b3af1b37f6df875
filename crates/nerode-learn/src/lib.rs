//! Everything that asks an oracle: learners, discovery, witness search and the certificate.

mod balanced;
mod certificate;
mod discover;
mod domain;
mod explorer;
mod labelled;
mod learner;
pub mod pac;
mod prune;
mod walks;
mod witness;

pub use balanced::Balanced;
pub use certificate::{
    Bound, DEFAULT_DRAWS, Distribution, Draws, Guarantee, Reserve, Tally, clopper_pearson, draws_needed,
    percent,
};
pub use discover::{Found, discover};
pub use domain::Domain;
pub use explorer::Explorer;
pub use labelled::Labelled;
pub use learner::{LStar, Learner, Limits, Sifting, TreeLearner, without_unspecified};
pub use prune::{Pruned, Pruning};
pub use witness::{Cause, Difference, Relation, Witnesses};
