//! A permutation test over several cases at once, and Holm's correction.

use nerode_core::random::{Rng, SliceRandom};

/// With this many, a p-value can be as low as 0.0001, which leaves room for the correction.
const PERMUTATIONS: usize = 9999;

/// What is compared between two groups of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Statistic {
    /// The mean rank, as in the test of Wilcoxon, Mann and Whitney.
    Rank,
    /// The share of the values that are distinct.
    Distinct,
}

/// The two groups of one case, as ranks.
struct Stratum {
    /// Twice the mid-rank, so that ties are whole numbers too. The treatment's come first.
    ranks: Vec<usize>,
    treated: usize,
}

impl Stratum {
    fn new([treatment, control]: &[Vec<f64>; 2]) -> Self {
        let pooled = [&treatment[..], control].concat();
        let mut sorted = pooled.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = |value| {
            sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value)
        };
        Self { ranks: pooled.iter().map(rank).collect(), treated: treatment.len() }
    }

    fn difference(&self, statistic: Statistic) -> f64 {
        let measure = |ranks: &[usize]| match statistic {
            Statistic::Rank => ranks.iter().sum::<usize>() as f64 / (ranks.len() * self.ranks.len()) as f64,
            Statistic::Distinct => {
                let mut seen = vec![false; 2 * self.ranks.len()];
                let distinct = ranks.iter().filter(|&&rank| !std::mem::replace(&mut seen[rank], true));
                distinct.count() as f64 / ranks.len() as f64
            }
        };
        let (treatment, control) = self.ranks.split_at(self.treated);
        measure(treatment) - measure(control)
    }
}

/// The treatment's statistic less the control's, summed over the cases, and its two-sided p-value
/// when the two trade values within each case. No group is empty.
pub(crate) fn permutation_test(cases: &[[Vec<f64>; 2]], statistic: Statistic, rng: &mut Rng) -> (f64, f64) {
    let mut strata: Vec<Stratum> = cases.iter().map(Stratum::new).collect();
    let total = |strata: &[Stratum]| strata.iter().map(|stratum| stratum.difference(statistic)).sum::<f64>();
    let observed = total(&strata);
    let as_extreme = (0..PERMUTATIONS).filter(|_| {
        strata.iter_mut().for_each(|stratum| stratum.ranks.shuffle(rng));
        total(&strata).abs() >= observed.abs() - 1e-9
    });
    (observed, (as_extreme.count() + 1) as f64 / (PERMUTATIONS + 1) as f64)
}

/// The p-values, raised so that the chance of any false finding among them stays within their level.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&one, &other| p_values[one].total_cmp(&p_values[other]));
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0);
    for (smaller, &index) in order.iter().enumerate() {
        floor = (p_values[index] * (p_values.len() - smaller) as f64).clamp(floor, 1.0);
        adjusted[index] = floor;
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use nerode_core::random::stream;

    use super::*;

    #[test]
    fn p_values_match_the_exact_ones() {
        let test =
            |cases: &[[Vec<f64>; 2]], statistic| permutation_test(cases, statistic, &mut stream(0, "test"));
        // 2 of the 20 ways to split six values are this extreme, and 2 of 400 for two such cases.
        let apart = [vec![4.0, 5.0, 60.0], vec![1.0, 2.0, 3.0]];
        let (difference, p) = test(std::slice::from_ref(&apart), Statistic::Rank);
        assert!(difference > 0.0 && (p - 0.1).abs() < 0.01);
        assert!((test(&[apart.clone(), apart], Statistic::Rank).1 - 0.005).abs() < 0.002);
        let (difference, p) = test(&[[vec![7.0; 3], vec![1.0, 2.0, 3.0]]], Statistic::Distinct);
        assert!(difference < 0.0 && (p - 0.1).abs() < 0.01);
        assert_eq!(test(&[[vec![1.0; 5], vec![1.0; 5]]], Statistic::Rank), (0.0, 1.0));
    }

    #[test]
    fn holm_steps_down() {
        assert_eq!(holm(&[0.5, 0.125, 0.0625, 0.15625]), [0.5, 0.375, 0.25, 0.375]);
    }
}
