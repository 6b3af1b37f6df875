//! The weighted sample on which an automaton is shrunk.

use nerode_core::WeightedSample;
use nerode_learn::Labelled;

/// Among words like the user's, one of their own counts this many times.
const USER_WORD_WEIGHT: f64 = 4.0;

/// The parts of the sample. Each has a fixed share of the weight, whatever its size.
#[derive(Default)]
pub(super) struct Training {
    /// The user's words.
    pub(super) user: Labelled,
    /// Their splices and edits.
    pub(super) variants: Labelled,
    /// Draws of the `balanced` distribution.
    pub(super) balanced: Labelled,
    /// Draws of the `uniform` distribution.
    pub(super) uniform: Labelled,
    /// What the learner asked, and a word through each transition: the evidence for the rare ones.
    pub(super) evidence: Labelled,
    /// Words that shrunk automata accept. Without them, one may accept whatever the sample never visits.
    pub(super) claims: Labelled,
}

impl Training {
    pub(super) fn sample(&self) -> WeightedSample {
        let like_user = self.user.len() as f64 * USER_WORD_WEIGHT + self.variants.len() as f64;
        let own_share = self.user.len() as f64 * USER_WORD_WEIGHT / like_user.max(1.0);
        let (user, others) = if like_user > 0.0 { (0.8, 0.2) } else { (0.0, 1.0) };
        let parts = [
            (&self.user, user * own_share),
            (&self.variants, user * (1.0 - own_share)),
            (&self.balanced, others * 0.78),
            (&self.uniform, others * 0.2),
            (&self.evidence, others * 0.02),
            (&self.claims, others * 0.25),
        ];
        let mut sample = WeightedSample::new();
        for (part, share) in parts {
            let weight = share / part.len() as f64;
            part.iter().for_each(|(word, log_odds)| {
                sample.push(word, if log_odds > 0.0 { weight } else { -weight })
            });
        }
        sample
    }

    /// The parts that estimate the errors on which `--epsilon` is to hold.
    pub(super) fn estimators(&self) -> [&Labelled; 3] {
        [&self.uniform, &self.balanced, &self.user]
    }
}
