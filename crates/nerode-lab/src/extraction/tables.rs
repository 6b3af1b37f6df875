//! Each configuration against the first, over all the cases: the thesis's tables, with a test.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};
use nerode::Result;
use nerode_core::random::stream;
use rayon::prelude::*;

use super::measures::{self, Measure, automata, distinct_automata};
use crate::configuration::Configuration;
use crate::folder::{Folder, Record, number, text};
use crate::results::{Cell, Results, mean};
use crate::statistics::{Statistic, holm, permutation_test};

const LEVEL: f64 = 0.05;
/// The settings that a table has along its two sides. The others make tables of their own.
const ROWS: &str = "score";
const COLUMNS: &str = "teacher";

/// What a table compares.
#[derive(Clone, Copy)]
enum Topic {
    Measure(&'static Measure),
    Automata,
}

/// The thesis's three questions come first, so that its tables keep their numbers.
const SECTIONS: [&[Topic]; 2] = [
    &[Topic::Measure(&measures::HYPOTHESES), Topic::Automata, Topic::Measure(&measures::SECONDS)],
    &[
        Topic::Measure(&measures::STATES),
        Topic::Measure(&measures::QUERIES),
        Topic::Measure(&measures::NETWORK_ERROR),
        Topic::Measure(&measures::BALANCED_ERROR),
        Topic::Measure(&measures::LANGUAGE_ERROR),
    ],
];

/// One configuration against the reference, on one topic.
struct Comparison<'a> {
    configuration: &'a Configuration,
    /// The geometric mean, over the cases where neither is 0, of its figure over the reference's.
    ratio: Option<f64>,
    cases_above: usize,
    cases_below: usize,
    is_above: bool,
    p_value: f64,
}

impl Topic {
    fn title(self) -> &'static str {
        match self {
            Self::Measure(measure) => measure.title,
            Self::Automata => "Distinct automata",
        }
    }

    fn figure(self, cell: &Cell<'_>) -> Option<f64> {
        match self {
            Self::Measure(measure) => mean(&measure.values(cell)),
            Self::Automata => Some(distinct_automata(cell)),
        }
    }

    /// `cases` holds the configuration's cell and the reference's for each case.
    fn compare<'a>(self, cases: &[[&Cell<'a>; 2]], seed: u64) -> Option<Comparison<'a>> {
        let measured =
            cases.iter().filter_map(|&cells| Some((cells, (self.figure(cells[0])?, self.figure(cells[1])?))));
        let (cases, figures): (Vec<_>, Vec<_>) = measured.unzip();
        let configuration = &*cases.first()?[0].pair.configuration;
        let (values, statistic): (Vec<_>, _) = match self {
            Self::Measure(measure) => {
                (cases.iter().map(|cells| cells.map(|cell| measure.values(cell))).collect(), Statistic::Rank)
            }
            Self::Automata => (cases.into_iter().map(automata).collect(), Statistic::Distinct),
        };
        let (difference, p_value) = permutation_test(&values, statistic, &mut stream(seed, "permutations"));
        let logs: Vec<f64> = figures
            .iter()
            .map(|(own, reference)| (own / reference).ln())
            .filter(|log| log.is_finite())
            .collect();
        Some(Comparison {
            configuration,
            ratio: mean(&logs).map(f64::exp),
            cases_above: figures.iter().filter(|(own, reference)| own > reference).count(),
            cases_below: figures.iter().filter(|(own, reference)| own < reference).count(),
            is_above: difference > 0.0,
            p_value,
        })
    }

    /// Every configuration's comparison, with the p-values corrected for their number.
    fn compare_all<'a>(self, rivals: &[Vec<[&Cell<'a>; 2]>], seed: u64) -> Vec<Comparison<'a>> {
        let mut all: Vec<_> = rivals.par_iter().filter_map(|cases| self.compare(cases, seed)).collect();
        let corrected = holm(&Vec::from_iter(all.iter().map(|comparison| comparison.p_value)));
        all.iter_mut().zip(corrected).for_each(|(comparison, p_value)| comparison.p_value = p_value);
        all
    }
}

impl Comparison<'_> {
    fn verdict(&self) -> &'static str {
        match (self.p_value <= LEVEL, self.is_above) {
            (false, _) => "≈",
            (true, true) => ">",
            (true, false) => "<",
        }
    }

    fn entry(&self) -> String {
        let ratio = self.ratio.map(|ratio| format!("×{ratio:.2}, ")).unwrap_or_default();
        format!(
            "{} {ratio}{}↑ {}↓, p {:.3}",
            self.verdict(),
            self.cases_above,
            self.cases_below,
            self.p_value
        )
    }

    fn record(&self, topic: Topic) -> Record {
        vec![
            text("measure", topic.title()),
            text("configuration", &self.configuration.name),
            text("verdict", self.verdict()),
            number("ratio", self.ratio),
            number("cases_above", self.cases_above as f64),
            number("cases_below", self.cases_below as f64),
            number("p_value", self.p_value),
        ]
    }
}

/// Writes `comparisons.csv` and `tables.md`. There is at least one cell.
pub(super) fn write(results: &Results<'_>, folder: &Folder) -> Result<()> {
    let reference = &results.cells[0].pair.configuration.name;
    let mut rivals: IndexMap<&str, Vec<[&Cell<'_>; 2]>> = IndexMap::new();
    for cells in results.cases().filter(|cells| cells[0].pair.configuration.name == *reference) {
        for cell in &cells[1..] {
            rivals.entry(&cell.pair.configuration.name).or_default().push([cell, &cells[0]]);
        }
    }
    let rivals: Vec<_> = rivals.into_values().collect();
    let sections = SECTIONS.map(|topics| {
        Vec::from_iter(topics.iter().map(|&topic| (topic, topic.compare_all(&rivals, results.seed))))
    });
    let records = sections
        .iter()
        .flatten()
        .flat_map(|(topic, all)| all.iter().map(|comparison| comparison.record(*topic)));
    folder.write_csv("comparisons.csv", records)?;
    folder.write("tables.md", page(reference, &sections, &results.varying))
}

fn page(reference: &str, sections: &[Vec<(Topic, Vec<Comparison<'_>>)>], varying: &[String]) -> String {
    let mut page = format!(
        "# Each configuration against “{}”\n\n\
         `>` and `<` mark a difference at the {LEVEL} level, and `≈` none. The test permutes the runs within each \
         case, and p is corrected by Holm's method over the configurations. × is the geometric mean of the ratios \
         over the cases, and the arrows count the cases that lie above and below.\n",
        markdown_text(reference)
    );
    let others: Vec<String> =
        varying.iter().filter(|&name| name != ROWS && name != COLUMNS).cloned().collect();
    let mut number = 0;
    for section in sections {
        let part_of = |comparison: &Comparison<'_>| comparison.configuration.label(&others);
        for part in IndexSet::<String>::from_iter(section.iter().flat_map(|(_, all)| all.iter().map(part_of)))
        {
            for (topic, all) in section {
                let shown: Vec<_> = all.iter().filter(|comparison| part_of(comparison) == part).collect();
                if !shown.is_empty() {
                    number += 1;
                    let _ = write!(
                        page,
                        "\n## Table {number}. {}: {}\n\n{}",
                        topic.title(),
                        markdown_text(&part),
                        table(&shown)
                    );
                }
            }
        }
    }
    page
}

fn table(comparisons: &[&Comparison<'_>]) -> String {
    let side =
        |name| IndexSet::<String>::from_iter(comparisons.iter().map(|each| each.configuration.value(name)));
    let columns = side(COLUMNS);
    let line = |first: &str, rest: &dyn Fn(&String) -> String| {
        let first = if first.is_empty() { "(no score)" } else { first };
        format!("| {first} | {} |\n", Vec::from_iter(columns.iter().map(rest)).join(" | "))
    };
    let entry = |row: &String, column: &String| {
        let is_here = |each: &&&Comparison<'_>| {
            (&each.configuration.value(ROWS), &each.configuration.value(COLUMNS)) == (row, column)
        };
        comparisons.iter().find(is_here).map(|each| each.entry()).unwrap_or_default()
    };
    let head = line(&format!("{ROWS} / {COLUMNS}"), &String::clone) + &line("---", &|_| "---".to_owned());
    side(ROWS).iter().fold(head, |table, row| table + &line(row, &|column| entry(row, column)))
}

fn markdown_text(text: &str) -> String {
    let escaped = |letter: char| "\\`*_[]<>&|$~".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().filter(|letter| !letter.is_control()).flat_map(escaped).collect()
}
