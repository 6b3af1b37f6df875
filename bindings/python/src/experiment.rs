//! Experiments: whole, or step by step for an executor. Runs and rows travel as JSON.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use nerode_lab::{ExperimentOptions, Plan};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::exception;
use crate::options::{from_json, parse};
use crate::outcome::Outcome;
use crate::session::{Session, lock};

#[pyfunction]
pub fn experiment(
    py: Python<'_>,
    session: &Session,
    plan: PathBuf,
    out: PathBuf,
    options: &str,
) -> PyResult<Outcome> {
    let options = parse(options)?;
    let job = move |budget: &_| nerode_lab::experiment(&Plan::read(&plan)?, &out, &options, budget);
    session.run(py, job).map(Outcome::new)
}

/// An experiment that holds its folder until it is finished.
#[pyclass(frozen, module = "nerode._native")]
pub struct Experiment(Mutex<Option<nerode_lab::Experiment>>);

#[pymethods]
impl Experiment {
    #[new]
    fn new(py: Python<'_>, session: &Session, plan: PathBuf, out: PathBuf, options: &str) -> PyResult<Self> {
        let options: ExperimentOptions = parse(options)?;
        let prepare = move |budget: &_| {
            let plan = options.apply(&Plan::read(&plan)?);
            options.run.execute(budget, |budget| nerode_lab::Experiment::prepare(&plan, &out, budget))
        };
        session.run(py, prepare).map(|experiment| Self(Mutex::new(Some(experiment))))
    }

    fn pending(&self) -> PyResult<Vec<String>> {
        let runs = lock(&self.0).as_ref().ok_or_else(finished)?.pending();
        Ok(runs.iter().map(|run| serde_json::json!(run).to_string()).collect())
    }

    fn record(&self, row: &str) -> PyResult<()> {
        let row = from_json("a worker's row", row)?;
        let recorded = lock(&self.0).as_mut().ok_or_else(finished)?.record(row);
        recorded.map_err(exception)
    }

    fn finish(&self, py: Python<'_>, session: &Session) -> PyResult<Outcome> {
        let experiment = lock(&self.0).take().ok_or_else(finished)?;
        session.run(py, move |budget| experiment.finish(budget)).map(Outcome::new)
    }
}

fn finished() -> PyErr {
    PyRuntimeError::new_err("the experiment is finished")
}

/// Executes the runs of one experiment, and keeps their models loaded.
#[pyclass(frozen, module = "nerode._native")]
#[derive(Default)]
pub struct Worker(Arc<nerode_lab::Worker>);

#[pymethods]
impl Worker {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The run's row; `None` if it was cut short.
    fn execute(&self, py: Python<'_>, session: &Session, run: &str) -> PyResult<Option<String>> {
        let (worker, run) = (self.0.clone(), from_json("a run", run)?);
        let row = session.run(py, move |budget| worker.execute(&run, budget))?;
        Ok(row.map(|row| serde_json::json!(row).to_string()))
    }
}
