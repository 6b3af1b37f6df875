//! An extraction as text for people.

use std::fmt;

use nerode_core::EmptyWord;
use nerode_formats::summary_table;
use nerode_learn::percent;

use super::Extraction;

const SHOWN_POINTS: usize = 10;
const SHOWN_CAUSES: usize = 5;

impl fmt::Display for Extraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline)?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}"))?;
        write!(f, "\n{}", summary_table(&self.dfa))?;
        if self.empty_word == EmptyWord::Unspecified {
            writeln!(f, "The empty word is unspecified: the automaton's verdict on it means nothing.")?;
        }
        write!(f, "\n{}", self.guarantee)?;
        for longer in &self.longer_words {
            let (shortest, longest) = (longer.min_length, longer.max_length);
            let (errors, samples) = (longer.errors, longer.samples);
            writeln!(
                f,
                "  Not covered: at {shortest} to {longest} symbols they differed on {errors} of {samples} words."
            )?;
        }
        self.write_exceptions(f)?;
        self.write_frontier(f)?;
        match &self.proof {
            Some(proof) if proof.optimal => {
                writeln!(
                    f,
                    "Proved: no smaller automaton does as well on the sample of {} words.",
                    proof.sample_words
                )?;
            }
            Some(proof) => writeln!(
                f,
                "Not proved smallest: doing as well on the sample takes at least {} states.",
                proof.lower_bound
            )?,
            None => {}
        }
        if let Some(accuracy) = self.model_accuracy {
            writeln!(f, "The model agrees with {:.1}% of your labels.", accuracy * 100.0)?;
        }
        let hypotheses = self.hypotheses.map(|count| format!(", {count} hypotheses")).unwrap_or_default();
        writeln!(f, "{} queries{hypotheses}, seed {}; {}.", self.queries, self.seed, self.stopped)
    }
}

impl Extraction {
    fn write_exceptions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.exceptions.is_empty() {
            return writeln!(f, "\nNo exceptions: the two agree on every word that was asked.\n");
        }
        writeln!(f, "\nExceptions, the shortest and the surest of each kind, with the model's probability:")?;
        let kinds: Vec<_> = self.exceptions.chunk_by(|a, b| a.cause == b.cause).collect();
        for kind in kinds.iter().take(SHOWN_CAUSES) {
            writeln!(f, "  {} ({} seen)", kind[0].cause, kind[0].count)?;
            for exception in *kind {
                writeln!(
                    f,
                    "    {:.3}  {}",
                    exception.probability,
                    self.dfa.alphabet().display(&exception.word)
                )?;
            }
        }
        if kinds.len() > SHOWN_CAUSES {
            writeln!(f, "  More are in --json and --report.")?;
        }
        writeln!(f)
    }

    fn write_frontier(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.frontier.len() < 2 {
            return Ok(());
        }
        let (step, last) = (self.frontier.len().div_ceil(SHOWN_POINTS), self.frontier.len() - 1);
        let shown = self.frontier.iter().enumerate();
        let shown =
            shown.filter(|&(index, point)| index % step == 0 || index == last || point.dfa == self.dfa);
        let points: Vec<_> =
            shown.map(|(_, point)| format!("{}: {}", point.states, percent(point.error))).collect();
        writeln!(f, "States against sample error: {}", points.join(", "))
    }
}
