//! `RNN`, `LSTM` and `GRU` as a `Loop` of plain operators, by the equations of the ONNX standard.
//! `rten` lacks the first, and for the others refuses most attributes and ignores `sequence_lens`.

use rten_onnx::onnx::NodeProto;

use crate::error::ensure;
use crate::onnx::build::{Attribute, Builder};
use crate::onnx::graph::Node;
use crate::onnx::recurrent::{self, INITIAL_STATE, LENGTHS, PEEPHOLES, default_activations};
use crate::{Error, Result};

/// Whether `rten`'s own operator cannot be trusted with this node.
pub fn needs_loop(node: &NodeProto) -> bool {
    node.op() == "RNN"
        || (node.op() == "GRU" && node.int("linear_before_reset", 0) == 0)
        || [LENGTHS, PEEPHOLES].iter().any(|&input| node.argument(input).is_some())
        || ["layout", "input_forget"].iter().any(|name| node.int(name, 0) != 0)
        || node.attribute("clip").is_some()
        || (0..2).any(|direction| recurrent::activations(node, direction) != default_activations(node))
}

/// Writes nodes that give the outputs of `node`.
pub fn write_loop(node: &NodeProto, builder: &mut Builder) -> Result<()> {
    let hidden = node.int("hidden_size", 0);
    ensure!(
        (1..1 << 20).contains(&hidden) && (0..3).all(|input| node.argument(input).is_some()),
        Graph,
        "a {} operator lacks its weights or its hidden_size; export the model again",
        node.op()
    );
    let reversed = recurrent::directions(node);
    let activations = activations(node, reversed.len())?;
    let batch_first = node.int("layout", 0) != 0;
    let mut results = vec![Vec::new(); 3];
    for (index, activations) in activations.chunks(default_activations(node).len()).enumerate() {
        let direction = Direction { node, index: index as i64, hidden, activations, batch_first };
        for (output, value) in direction.write(builder, reversed[index]).iter().enumerate() {
            results[output].push(builder.unsqueeze(value, i64::from(output == 0)));
        }
    }
    for (output, (name, parts)) in node.output.iter().zip(&results).enumerate() {
        if !name.is_empty() && !parts.is_empty() {
            let mut value = builder.concat(parts, i64::from(output == 0));
            if batch_first {
                value = builder.transpose(&value, if output == 0 { &[2, 0, 1, 3] } else { &[1, 0, 2] });
            }
            builder.node("Identity", &[&value], std::slice::from_ref(name), Vec::new());
        }
    }
    Ok(())
}

/// An activation operator, with its `alpha` and `beta`.
struct Activation<'n> {
    op: &'n str,
    parameters: Vec<(&'static str, f32)>,
}

/// The activations of each direction in turn. Each takes the next parameters that it has use for.
fn activations(node: &NodeProto, directions: usize) -> Result<Vec<Activation<'_>>> {
    let [mut alphas, mut betas] = ["activation_alpha", "activation_beta"]
        .map(|name| node.attribute(name).into_iter().flat_map(|attribute| attribute.floats.iter().copied()));
    let activation = |op| {
        let (alpha, beta) = match op {
            "Sigmoid" | "Tanh" | "Relu" | "Softsign" | "Softplus" => (None, None),
            "LeakyRelu" | "Elu" => (alphas.next(), None),
            "HardSigmoid" => (alphas.next(), betas.next()),
            _ => {
                return Err(Error::Graph(format!("nerode lacks the recurrent activation {op}; use another")));
            }
        };
        let parameters = [("alpha", alpha), ("beta", beta)].into_iter().filter_map(|(n, v)| Some((n, v?)));
        Ok(Activation { op, parameters: parameters.collect() })
    };
    (0..directions).flat_map(|direction| recurrent::activations(node, direction)).map(activation).collect()
}

/// One direction of a recurrent node.
struct Direction<'n> {
    node: &'n NodeProto,
    index: i64,
    hidden: i64,
    activations: &'n [Activation<'n>],
    batch_first: bool,
}

/// The values that a step reads from outside the loop.
struct Weights {
    recurrent: String,
    recurrent_bias: Option<String>,
    peepholes: Option<String>,
}

impl Direction<'_> {
    /// Writes the loop, and returns the output of every step, then the final state's parts.
    fn write(&self, b: &mut Builder, reversed: bool) -> Vec<String> {
        let (inputs, weights) = self.prepare(b);
        let shape = b.op("Shape", &[&inputs]);
        let (steps, one) = (b.item(&shape, 0), b.integer(1));
        let last = b.op("Sub", &[&steps, &one]);
        let lengths = self.node.argument(LENGTHS).map(|lengths| b.unsqueeze(lengths, 1));
        let parts = 1 + usize::from(self.node.op() == "LSTM");
        let initial: Vec<String> = (0..parts).map(|part| self.initial(b, part, &shape)).collect();

        let mut body = Builder::new(b.fresh());
        let arguments: Vec<String> = (0..2 + parts).map(|_| body.fresh()).collect();
        let time = if reversed { body.op("Sub", &[&last, &arguments[0]]) } else { arguments[0].clone() };
        let input = body.op("Gather", &[&inputs, &time]);
        let mut next = self.step(&mut body, &weights, &input, &arguments[2..]);
        next.push(body.op("Identity", &[&next[0]]));
        if let Some(lengths) = lengths {
            let within = body.op("Less", &[&time, &lengths]);
            let past_end = [&arguments[2..], &[body.float(0.0)]].concat();
            next =
                next.iter().zip(past_end).map(|(new, old)| body.op("Where", &[&within, new, &old])).collect();
        }
        next.insert(0, body.op("Identity", &[&arguments[1]]));

        let mut outputs: Vec<String> = (0..=parts).map(|_| b.fresh()).collect();
        let carried: Vec<&str> = [&steps, &one].into_iter().chain(&initial).map(|name| &**name).collect();
        b.node(
            "Loop",
            &carried,
            &outputs,
            vec![("body", Attribute::Graph(body.into_graph(&arguments, &next)))],
        );
        outputs.rotate_right(1);
        if reversed {
            let minus_one = b.integer(-1);
            let backwards = b.op("Range", &[&last, &minus_one, &minus_one]);
            outputs[0] = b.op("Gather", &[&outputs[0], &backwards]);
        }
        outputs
    }

    /// The input's part of the gates at every step, and the weights for the rest.
    fn prepare(&self, b: &mut Builder) -> (String, Weights) {
        let gates = match self.node.op() {
            "LSTM" => 4,
            "GRU" => 3,
            _ => 1,
        };
        let [input, recurrent] = [1, 2].map(|index| {
            let matrix = b.item(&self.node.input[index], self.index);
            b.transpose(&matrix, &[1, 0])
        });
        let sequence = self.time_major(b, &self.node.input[0]);
        let mut inputs = b.op("MatMul", &[&sequence, &input]);
        let recurrent_bias = self.node.argument(3).map(|biases| {
            let (biases, width) = (b.item(biases, self.index), gates * self.hidden);
            let input_bias = b.slice(&biases, 0, 0, width);
            inputs = b.op("Add", &[&inputs, &input_bias]);
            b.slice(&biases, 0, width, 2 * width)
        });
        let peepholes = self.node.argument(PEEPHOLES).map(|peepholes| b.item(peepholes, self.index));
        (inputs, Weights { recurrent, recurrent_bias, peepholes })
    }

    fn time_major(&self, b: &mut Builder, value: &str) -> String {
        if self.batch_first { b.transpose(value, &[1, 0, 2]) } else { value.to_owned() }
    }

    fn initial(&self, b: &mut Builder, part: usize, input_shape: &str) -> String {
        if let Some(given) = self.node.argument(INITIAL_STATE + part) {
            let given = self.time_major(b, given);
            return b.item(&given, self.index);
        }
        let sizes = [b.slice(input_shape, 0, 1, 2), b.integers(&[self.hidden])];
        let (zero, shape) = (b.float(0.0), b.concat(&sizes, 0));
        b.op("Expand", &[&zero, &shape])
    }

    fn step(&self, b: &mut Builder, weights: &Weights, input: &str, state: &[String]) -> Vec<String> {
        let recurrent = Self::recurrent_part(b, weights, &state[0]);
        let sums = b.op("Add", &[input, &recurrent]);
        match self.node.op() {
            "LSTM" => self.lstm_step(b, weights, &sums, &state[1]),
            "GRU" => {
                let [update, reset] = [0, 1].map(|gate| {
                    let sum = self.gate(b, &sums, gate);
                    self.activate(b, 0, &sum)
                });
                let remembered = if self.node.int("linear_before_reset", 0) == 0 {
                    let kept = b.op("Mul", &[&reset, &state[0]]);
                    let recurrent = Self::recurrent_part(b, weights, &kept);
                    self.gate(b, &recurrent, 2)
                } else {
                    let part = self.gate(b, &recurrent, 2);
                    b.op("Mul", &[&reset, &part])
                };
                let fresh = self.gate(b, input, 2);
                let sum = b.op("Add", &[&fresh, &remembered]);
                let candidate = self.activate(b, 1, &sum);
                vec![mix(b, &update, &state[0], &candidate)]
            }
            _ => vec![self.activate(b, 0, &sums)],
        }
    }

    fn lstm_step(&self, b: &mut Builder, weights: &Weights, sums: &str, memory: &str) -> Vec<String> {
        let gate = |b: &mut Builder, index, memory: &str| {
            let mut sum = self.gate(b, sums, index);
            if let Some(peepholes) = &weights.peepholes {
                let peephole = self.gate(b, peepholes, index);
                let seen = b.op("Mul", &[&peephole, memory]);
                sum = b.op("Add", &[&sum, &seen]);
            }
            self.activate(b, 0, &sum)
        };
        let (input, candidate) = (gate(b, 0, memory), self.gate(b, sums, 3));
        let candidate = self.activate(b, 1, &candidate);
        let memory = if self.node.int("input_forget", 0) == 0 {
            let forget = gate(b, 2, memory);
            let (kept, added) = (b.op("Mul", &[&forget, memory]), b.op("Mul", &[&input, &candidate]));
            b.op("Add", &[&kept, &added])
        } else {
            mix(b, &input, &candidate, memory)
        };
        let (output, squashed) = (gate(b, 1, &memory), self.activations[2].apply(b, &memory));
        vec![b.op("Mul", &[&output, &squashed]), memory]
    }

    fn recurrent_part(b: &mut Builder, weights: &Weights, state: &str) -> String {
        let product = b.op("MatMul", &[state, &weights.recurrent]);
        weights.recurrent_bias.as_ref().map_or(product.clone(), |bias| b.op("Add", &[&product, bias]))
    }

    fn gate(&self, b: &mut Builder, gates: &str, index: i64) -> String {
        b.slice(gates, -1, index * self.hidden, (index + 1) * self.hidden)
    }

    /// Clips a gate's sum, and applies an activation.
    fn activate(&self, b: &mut Builder, activation: usize, sum: &str) -> String {
        let mut sum = sum.to_owned();
        let clip = self.node.float("clip", 0.0);
        if clip > 0.0 {
            let (low, high) = (b.float(-clip), b.float(clip));
            sum = b.op("Clip", &[&sum, &low, &high]);
        }
        self.activations[activation].apply(b, &sum)
    }
}

impl Activation<'_> {
    fn apply(&self, b: &mut Builder, value: &str) -> String {
        let attributes = self.parameters.iter().map(|&(name, value)| (name, Attribute::Float(value)));
        b.op_with(self.op, &[value], attributes.collect())
    }
}

/// `share * first + (1 - share) * second`.
fn mix(b: &mut Builder, share: &str, first: &str, second: &str) -> String {
    let difference = b.op("Sub", &[first, second]);
    let step = b.op("Mul", &[share, &difference]);
    b.op("Add", &[second, &step])
}
