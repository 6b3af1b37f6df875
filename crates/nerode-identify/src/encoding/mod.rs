//! "Some DFA of n states is within η" as constraints, written once for the SAT, SMT and MIP solvers.

mod formula;
mod table;
mod words;

use nerode_core::{Budget, Stop};
use serde::{Deserialize, Serialize};

pub(crate) use self::formula::{Formula, Literal};
use self::table::Table;
use crate::engine::Decide;
use crate::{Decision, Error, Problem, Result};

/// The most clauses that are built for the words.
pub(crate) const MAX_CLAUSES: usize = 30_000_000;

/// How a solver is told where the words lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// The state that each prefix reaches, after Heule and Verwer.
    Forward,
    /// The states that accept each suffix, after Wu. It is usually far quicker.
    #[default]
    Backward,
}

/// What a solver says of a formula.
pub(crate) enum Verdict {
    /// The values of the visible variables in a solution.
    Satisfiable(Vec<bool>),
    Unsatisfiable,
    Interrupted(Stop),
}

/// A solver of formulas.
pub(crate) trait Solver {
    /// The largest allowance that it handles well.
    const RESOLUTION: i64;

    /// Rewrites what the solver cannot take.
    fn lower(_: &mut Formula) {}

    /// The question in the form that it takes.
    fn encode(problem: &Problem<'_>, states: usize, eta: f64, encoding: Encoding) -> Result<Formula> {
        let units = problem.units(eta, Self::RESOLUTION);
        let mut formula = Formula::new(units.allowance);
        require_room(problem.symbols.saturating_mul(2), states)?;
        let table = Table::declare(&mut formula, states, problem.symbols);
        match encoding {
            Encoding::Forward => words::forward(&mut formula, table, &problem.tree, &units.weights),
            Encoding::Backward => words::backward(&mut formula, table, &problem.tree, &units.weights),
        }?;
        Self::lower(&mut formula);
        Ok(formula)
    }

    fn solve(&self, formula: &Formula, budget: &Budget) -> Result<Verdict>;
}

/// Refuses to tie `nodes` vectors to their parents if that takes too many clauses.
fn require_room(nodes: usize, states: usize) -> Result<()> {
    let fits = 2.0 * nodes as f64 * (states as f64).powi(2) <= MAX_CLAUSES as f64;
    if fits { Ok(()) } else { Err(Error::FormulaTooLarge { states }) }
}

/// The engine that hands an encoding to a solver.
pub(crate) struct Encoded<S> {
    pub encoding: Encoding,
    pub solver: S,
}

impl<S: Solver> Decide for Encoded<S> {
    fn decide(
        &mut self,
        problem: &Problem<'_>,
        states: usize,
        eta: f64,
        budget: &Budget,
    ) -> Result<Decision> {
        let mut formula = S::encode(problem, states, eta, self.encoding)?;
        let table = Table { states, symbols: problem.symbols };
        loop {
            let dfa = match self.solver.solve(&formula, budget)? {
                Verdict::Satisfiable(values) => table.read(&values),
                Verdict::Unsatisfiable => return Ok(Decision::Refuted),
                Verdict::Interrupted(stop) => return Ok(Decision::Interrupted(stop)),
            };
            if let Some(found) = problem.judge(&dfa, eta) {
                return Ok(Decision::Feasible(found));
            }
            // Rounding or a tolerance let it through. So it would any table that treats the words alike.
            table.forbid(&mut formula, &dfa, &problem.trace(&dfa).1);
        }
    }
}
