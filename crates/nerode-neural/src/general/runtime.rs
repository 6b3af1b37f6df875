use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use nerode_core::Budget;
use rten::{NodeId, RunOptions, ThreadPool, Value};
use rten_onnx::onnx::{DataType, GraphProto, ModelProto, OperatorSetIdProto};
use rten_tensor::prelude::*;

use super::{adapt, guard};
use crate::onnx::graph::all_nodes;
use crate::{Error, Result};

/// How often a waiting caller looks at its budget.
const POLL: Duration = Duration::from_millis(20);

/// Bytes of stack that are ample for one level of `rten`'s planning.
const STACK_PER_OPERATOR: usize = 1 << 10;

/// A tensor that goes into or comes out of a graph, in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// The threads that `rten` runs on. A caller waits for them only as long as its budget lasts.
#[derive(Clone)]
pub struct Workers {
    pool: Arc<ThreadPool>,
    jobs: mpsc::Sender<Box<dyn FnOnce() + Send>>,
    budget: Budget,
}

impl Workers {
    pub fn new(threads: usize, budget: &Budget) -> Result<Self> {
        silence_worker_panics();
        let pool = Arc::new(ThreadPool::with_num_threads(threads));
        let (jobs, queue) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        let host = pool.clone();
        thread::Builder::new()
            .spawn(move || queue.into_iter().for_each(|job| host.run(job)))
            .map_err(|error| Error::Options(format!("cannot start a thread: {error}; lower --threads")))?;
        Ok(Self { pool, jobs, budget: budget.clone() })
    }

    /// Runs `job` on the threads. Once the budget ends it is left to finish on its own.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, result) = mpsc::channel();
        let workers = self.clone();
        let internal = |message| Err(Error::Graph(format!("an internal error stopped the model: {message}")));
        let _ = self.jobs.send(Box::new(move || {
            drop(reply.send(without_panic(|| job(&workers)).unwrap_or_else(internal)))
        }));
        loop {
            match result.recv_timeout(POLL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => self.budget.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(failure("its threads have ended")),
            }
        }
    }

    /// The budget that the caller waits by.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }
}

/// `rten` panics on some malformed graphs. Those become errors, so the usual report is kept back.
fn silence_worker_panics() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !thread::current().name().is_some_and(|name| name.starts_with("rten-")) {
                report(panic);
            }
        }));
    });
}

/// Runs a job on a worker, and turns a panic into its message.
pub fn without_panic<T>(job: impl FnOnce() -> T) -> std::result::Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(job)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default().to_owned()
    })
}

/// The result of a call into `rten`, which recurses once for each operator of a chain.
fn attempt<T, E: ToString>(operators: usize, call: impl FnOnce() -> std::result::Result<T, E>) -> Result<T> {
    let stack = operators * STACK_PER_OPERATOR;
    let call = || stacker::maybe_grow(stack, stack + (2 << 20), call);
    without_panic(call).map_err(|_| failure("its tensors do not fit together"))?.map_err(failure)
}

fn failure(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    if let Some(limit) = guard::explain(&cause) {
        return Error::Limit(limit);
    }
    let cure = if cause.contains("not supported") { "; export the model without that operator" } else { "" };
    Error::Graph(format!("the graph cannot be run: {cause}{cure}"))
}

/// A graph that is ready to run. Its methods are for jobs on [`Workers`].
pub struct Runtime {
    model: rten::Model,
    inputs: Vec<(NodeId, DataType)>,
    operators: usize,
}

impl Runtime {
    /// Loads a graph. Optimising it takes longer than a few runs gain.
    pub fn new(mut graph: GraphProto, opsets: Vec<OperatorSetIdProto>, optimise: bool) -> Result<Self> {
        adapt(&mut graph)?;
        let operators = all_nodes(&graph).len();
        let element =
            |input: &rten_onnx::onnx::ValueInfoProto| input.r#type.as_ref()?.tensor_type.as_ref()?.elem_type;
        let elements: Vec<_> =
            graph.input.iter().map(|input| element(input).unwrap_or(DataType::INT64)).collect();
        let model = ModelProto {
            ir_version: Some(10),
            graph: Some(graph),
            opset_import: opsets,
            ..Default::default()
        };
        let bytes = model.write_buf().map_err(failure)?;
        drop(model);
        let model = attempt(operators, || {
            rten::ModelOptions::with_all_ops().enable_optimization(optimise).load(bytes)
        })?;
        let inputs = model.input_ids().iter().copied().zip(elements).collect();
        Ok(Self { model, inputs, operators })
    }

    /// Computes one of the graph's outputs from all its inputs, in their order.
    pub fn run(&self, inputs: Vec<Array>, output: usize, workers: &Workers) -> Result<Array> {
        let inputs =
            self.inputs.iter().zip(inputs).map(|(&(id, kind), array)| Ok((id, value(array, kind)?.into())));
        let inputs = inputs.collect::<Result<_>>()?;
        let output = *self.model.output_ids().get(output).ok_or_else(|| failure("it lacks its output"))?;
        let options = RunOptions::default().with_thread_pool(Some(workers.pool.clone()));
        let [result] = attempt(self.operators, || self.model.run_n(inputs, [output], Some(options)))?;
        let shape = result.shape().to_vec();
        let values = match result {
            Value::FloatTensor(tensor) => tensor.to_vec(),
            Value::Int32Tensor(tensor) => tensor.iter().map(|&value| value as f32).collect(),
            _ => return Err(failure("its output is not a tensor of numbers")),
        };
        Ok(Array { shape, values })
    }
}

fn value(Array { shape, values }: Array, kind: DataType) -> Result<Value> {
    let numbers = values.iter();
    match kind {
        DataType::FLOAT => Value::from_shape(shape, values).map_err(failure),
        DataType::UINT8 => Value::from_shape(shape, numbers.map(|&x| x as u8).collect()).map_err(failure),
        DataType::INT8 => Value::from_shape(shape, numbers.map(|&x| x as i8).collect()).map_err(failure),
        _ => Value::from_shape(shape, numbers.map(|&x| x as i32).collect()).map_err(failure),
    }
}
