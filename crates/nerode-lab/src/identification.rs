//! Runs that time an exact engine, as in Wu's experiments, and their figures.

use std::path::PathBuf;
use std::time::Instant;

use indexmap::IndexMap;
use nerode::{Budget, Dfa, Error, Result, RunOptions, WeightedSample};
use nerode_identify::{Decision, Encoding, Engine, Problem, Settings, Smallest};
use nerode_learn::Domain;
use nerode_report::plots::{self, Caption, Point, Series};
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::configuration::varying;
use crate::folder::{Folder, Record, file_stem, number, text};
use crate::results::{Cell, Results, mean, spread};
use crate::run::{Outcome, Task};

const MAX_WORDS: usize = 1_000_000;
const MAX_LENGTH: usize = 100;

/// What an engine is asked about a case's language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Question {
    engine: Engine,
    encoding: Encoding,
    solver: Option<PathBuf>,
    eta: f64,
    /// The sample is every word up to this length, the empty one too.
    max_length: usize,
    /// A word weighs this to the power of its length.
    decay: f64,
    /// Asks only whether this many states are enough. Without it, sizes are tried upward from one.
    states: Option<usize>,
    /// Fails the run if its answer does not fit the automaton's true size.
    expect_true_size: bool,
    time_limit: f64,
}

impl Default for Question {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            encoding: Encoding::default(),
            solver: None,
            eta: 0.0,
            max_length: 9,
            decay: 0.9,
            states: None,
            expect_true_size: false,
            time_limit: 10.0,
        }
    }
}

/// An engine's answer, and its time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identified {
    true_states: usize,
    /// Whether it found a DFA; `None` if the time ran out.
    feasible: Option<bool>,
    /// The fewest states, if they were asked for and proved.
    fewest_states: Option<usize>,
    seconds: f64,
}

impl Question {
    pub fn check(&self, case: &Case) -> Result<()> {
        let symbols = language(case).symbols();
        let words =
            || (0..=self.max_length as u32).map(|length| (symbols as f64).powi(length as i32)).sum::<f64>();
        let rules = [
            ((0.0..1.0).contains(&self.eta), "eta must be at least 0 and below 1".to_owned()),
            (self.decay > 0.0 && self.decay <= 1.0, "decay must be above 0 and at most 1".to_owned()),
            (self.states != Some(0), "states must be at least 1".to_owned()),
            (self.time_limit > 0.0, "time_limit must be above 0 seconds".to_owned()),
            (
                self.max_length <= MAX_LENGTH && words() <= MAX_WORDS as f64,
                format!("max_length must be at most {MAX_LENGTH}, and give at most {MAX_WORDS} words"),
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::Options(rule)))
    }

    pub fn ask(&self, case: &Case, seed: u64, budget: &Budget) -> Result<Identified> {
        let (dfa, sample) = (language(case).minimized(), self.sample(language(case)));
        let (engine, encoding, solver) = (self.engine, self.encoding, self.solver.clone());
        let settings = Settings { engine, encoding, solver, seed, plain: true, ..Settings::default() };
        let budget =
            &RunOptions { time_limit: Some(self.time_limit), ..RunOptions::default() }.limited(budget)?;
        let (started, problem) = (Instant::now(), Problem::new(&sample, dfa.symbols()));
        let failed = |error: nerode_identify::Error| Error::Options(error.to_string());
        let (feasible, fewest_states) = match self.states {
            Some(states) => match problem.decide(states, self.eta, &settings, budget).map_err(failed)? {
                Decision::Feasible(_) => (Some(true), None),
                Decision::Refuted => (Some(false), None),
                Decision::Interrupted(_) => (None, None),
            },
            None => match problem.smallest(self.eta, &settings, budget).map_err(failed)? {
                Smallest::Proved { best, .. } => (Some(true), Some(best.dfa.states())),
                Smallest::Interrupted { .. } => (None, None),
            },
        };
        let (seconds, true_states) = (started.elapsed().as_secs_f64(), dfa.states());
        let fits = fewest_states.is_none_or(|fewest| fewest == true_states)
            && self.states.zip(feasible).is_none_or(|(states, feasible)| feasible == (states >= true_states));
        if self.expect_true_size && !fits {
            let message =
                format!("the answer does not fit {true_states} states; raise max_length or lower eta");
            return Err(Error::Options(message));
        }
        Ok(Identified { true_states, feasible, fewest_states, seconds })
    }

    fn sample(&self, dfa: &Dfa) -> WeightedSample {
        let words = Domain::new(dfa.symbols(), 0..=self.max_length).shortest(MAX_WORDS);
        let weight =
            |word: &[_]| self.decay.powi(word.len() as i32) * if dfa.accepts(word) { 1.0 } else { -1.0 };
        words.iter().map(|word| (word, weight(word))).collect()
    }
}

fn language(case: &Case) -> &Dfa {
    case.automaton.as_ref().expect("a case to identify has an automaton").dfa()
}

/// Writes `runs.csv` and, if `whole`, all the rest. Returns their names.
pub(crate) fn report(results: &Results<'_>, folder: &Folder, whole: bool) -> Result<Vec<&'static str>> {
    folder.write_csv("runs.csv", results.runs(measured))?;
    if !whole || results.cells.is_empty() {
        return Ok(vec!["runs.csv"]);
    }
    let summary = |cell| results.heading(cell).into_iter().chain(spread("seconds", &seconds(cell))).collect();
    folder.write_csv("summary.csv", results.cells.iter().map(summary))?;
    let mut figures: IndexMap<&str, Vec<&Cell<'_>>> = IndexMap::new();
    for cell in &results.cells {
        figures.entry(cell.pair.configuration.figure.as_deref().unwrap_or("Time")).or_default().push(cell);
    }
    figures.sort_keys();
    for (index, (title, cells)) in figures.iter().enumerate() {
        folder.write_plot(&file_stem(index, title), &figure(title, cells))?;
    }
    Ok(vec!["runs.csv", "summary.csv", "plots/"])
}

fn identified(outcome: &Outcome) -> Option<&Identified> {
    if let Outcome::Identified(run) = outcome { Some(run) } else { None }
}

fn runs<'a>(cell: &Cell<'a>) -> impl Iterator<Item = &'a Identified> {
    cell.rows.iter().filter_map(|&(_, outcome)| identified(outcome))
}

fn seconds(cell: &Cell<'_>) -> Vec<f64> {
    runs(cell).map(|run| run.seconds).collect()
}

fn measured(outcome: &Outcome) -> Record {
    let Some(run) = identified(outcome) else { return Record::new() };
    vec![
        number("true_states", run.true_states as f64),
        text(
            "answer",
            run.feasible.map_or("time-limit", |feasible| if feasible { "feasible" } else { "infeasible" }),
        ),
        number("fewest_states", run.fewest_states.map(|states| states as f64)),
        number("seconds", run.seconds),
    ]
}

/// Time against the size that was asked about, or else against the true size.
fn figure(title: &str, cells: &[&Cell<'_>]) -> String {
    let asked = |cell: &Cell<'_>| {
        if let Task::Identify(question) = &*cell.pair.task { question.states } else { None }
    };
    let is_of_one_size = cells.iter().all(|cell| asked(cell).is_some());
    let names_case =
        is_of_one_size && cells.iter().any(|cell| cell.pair.case.name != cells[0].pair.case.name);
    let mut names = varying(cells.iter().map(|cell| &*cell.pair.configuration));
    names.retain(|name| name != "states");
    let mut series: IndexMap<String, Series> = IndexMap::new();
    for cell in cells {
        let (family, label) = (cell.pair.configuration.family, cell.pair.configuration.label(&names));
        let label = if names_case { format!("{}, {label}", cell.pair.case.name) } else { label };
        let dashed = series.values().filter(|other| other.family == family).count() % 2 == 1;
        let line =
            series.entry(label.clone()).or_insert(Series { label, family, dashed, points: Vec::new() });
        line.points.push(Point {
            x: asked(cell).unwrap_or(language(&cell.pair.case).minimized().states()) as f64,
            y: mean(&seconds(cell)).unwrap_or_default(),
            cut: runs(cell).any(|run| run.feasible.is_none()),
        });
        line.points.sort_by(|one, other| one.x.total_cmp(&other.x));
    }
    let caption =
        Caption { title, note: "A cross marks a run that reached its time limit", measure: "Time (s)" };
    let x_label = if is_of_one_size { "States of the encoding" } else { "States of the true automaton" };
    plots::lines(caption, x_label, &Vec::from_iter(series.into_values()))
}
