//! The report of `compare` and of `verify`.

use nerode::{Comparison, Verdict};

use super::{Cell, Report, Table, Tone, View, count, figure, guarantee_table, states, word_cell};

impl From<&Comparison> for Report {
    fn from(result: &Comparison) -> Self {
        let (job, sides) = match result.is_property {
            true => ("verify", ["Model", "Property"]),
            false => ("compare", ["First side", "Second side"]),
        };
        let (tone, verdict) = match result.verdict {
            Verdict::Proved => (Tone::Good, "proved"),
            Verdict::NoWitness => (Tone::Neutral, "no witness"),
            Verdict::Violated => (Tone::Bad, "violated"),
            Verdict::Inconclusive => (Tone::Doubtful, "inconclusive"),
        };
        let automata = [&result.first_dfa, &result.dfa].into_iter().zip(sides);
        let views: Vec<View> = automata
            .filter_map(|(dfa, side)| {
                dfa.as_ref().map(|dfa| View::new(format!("{side}, {}", states(dfa)), dfa))
            })
            .collect();
        let witnesses = (!result.witnesses.is_empty()).then(|| witnesses(result, sides));
        let mut report = Self {
            chosen: views.len().saturating_sub(1),
            leading_tables: witnesses.iter().len(),
            tables: witnesses.into_iter().chain(result.guarantee.as_ref().map(guarantee_table)).collect(),
            figures: vec![figure("Verdict", verdict)],
            ..Self::new(job, tone, &result.headline, views)
        };
        if let Some(longest) = result.max_length {
            report.figures.extend([
                figure("Word lengths", format!("up to {longest}")),
                figure("Queries", count(result.queries)),
                figure("Search", result.stopped),
            ]);
            report.origin.push(figure("Seed", result.seed));
        }
        report
    }
}

fn witnesses(result: &Comparison, [first, second]: [&'static str; 2]) -> Table {
    let answer = |probability: f64| {
        let verdict = if probability > 0.5 { "accepts" } else { "rejects" };
        let is_exact = probability == 0.0 || probability == 1.0;
        Cell::Text(if is_exact { verdict.to_owned() } else { format!("{verdict}\u{a0}({probability:.3})") })
    };
    let rows = result.witnesses.iter().map(|witness| {
        let [first, second] = witness.probabilities.map(answer);
        vec![word_cell(&result.alphabet, &witness.word), first, second, Cell::Text(witness.cause.clone())]
    });
    let path = if result.dfa.is_some() { " Select one to see its path." } else { "" };
    Table {
        title: "Witnesses",
        note: format!(
            "The shortest word found of each kind of difference, with a model's probability of acceptance.{path}"
        ),
        columns: vec!["Word", first, second, "Kind"],
        rows: rows.collect(),
    }
}
