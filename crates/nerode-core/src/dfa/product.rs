use hashbrown::HashMap;

use super::{Dfa, DfaError, StateId};

impl Dfa {
    /// The DFA that runs both, and accepts where `combine` holds of their verdicts.
    /// Its states are numbered in the order of their shortest words.
    pub fn product(&self, other: &Self, combine: impl Fn(bool, bool) -> bool) -> Result<Self, DfaError> {
        assert_eq!(self.symbols, other.symbols, "one alphabet");
        let mut pairs = vec![(Self::INITIAL, Self::INITIAL)];
        let mut numbers: HashMap<_, _> = HashMap::from([(pairs[0], 0)]);
        let (mut next, mut accepting) = (Vec::new(), Vec::new());
        while let Some(&(left, right)) = pairs.get(accepting.len()) {
            Self::check_size(pairs.len(), self.symbols)?;
            accepting.push(combine(self.is_accepting(left), other.is_accepting(right)));
            for pair in self.row(left).iter().copied().zip(other.row(right).iter().copied()) {
                next.push(*numbers.entry(pair).or_insert_with(|| {
                    pairs.push(pair);
                    pairs.len() as StateId - 1
                }));
            }
        }
        Ok(Self { symbols: self.symbols, next, accepting })
    }

    /// Whether both accept the same words.
    pub fn same_language(&self, other: &Self) -> bool {
        self.minimized() == other.minimized()
    }
}
