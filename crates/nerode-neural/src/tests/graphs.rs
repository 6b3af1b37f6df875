//! Graphs from `words`, of the shape [time, batch], to one output.

use nerode_core::random::{IndexedRandom, Rng, RngExt};
use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, GraphProto, ModelProto, OperatorSetIdProto, TypeProto,
    TypeProtoTensor,
};

use crate::network::Cell;
use crate::onnx::build::{Attribute, Builder};
use crate::onnx::tensor;

pub const WORDS: &str = "words";

pub fn graph(builder: Builder, output: String) -> GraphProto {
    let mut graph = builder.into_graph(&[WORDS.into()], &[output]);
    let tensor_type = Some(TypeProtoTensor { elem_type: Some(DataType::INT64), shape: None });
    graph.input[0].r#type = Some(TypeProto { tensor_type, sequence: None });
    graph
}

pub fn bytes(graph: GraphProto) -> Vec<u8> {
    let opset_import = vec![OperatorSetIdProto { domain: Some(String::new()), version: Some(17) }];
    ModelProto { ir_version: Some(8), graph: Some(graph), opset_import, ..Default::default() }
        .write_buf()
        .unwrap()
}

/// The sizes of a recurrent classifier.
#[derive(Clone, Copy, Debug)]
pub struct Design {
    pub ids: usize,
    pub cell: Cell,
    pub hidden: usize,
    pub layers: usize,
    pub direction: &'static str,
    pub classes: usize,
}

impl Design {
    pub const SMALL: Self =
        Self { ids: 2, cell: Cell::Lstm, hidden: 3, layers: 1, direction: "forward", classes: 1 };

    pub fn random(rng: &mut Rng) -> Self {
        Self {
            ids: *[3, 4, 7, 90].choose(rng).unwrap(),
            cell: *[Cell::Lstm, Cell::Gru, Cell::GruResetBefore, Cell::Tanh, Cell::Relu].choose(rng).unwrap(),
            hidden: *[1, 2, 7, 15, 16, 17, 31, 33, 50, 81].choose(rng).unwrap(),
            layers: rng.random_range(1..=3),
            direction: ["forward", "forward", "reverse", "bidirectional"].choose(rng).unwrap(),
            classes: rng.random_range(1..=3),
        }
    }

    /// Writes the network with random weights, and returns its scores.
    pub fn write(&self, b: &mut Builder, rng: &mut Rng) -> String {
        let mut weights = |b: &mut Builder, dims: &[usize]| {
            let bound = (2.0 / dims[dims.len() - 1] as f32).sqrt().min(0.9);
            let values: Vec<f32> =
                (0..dims.iter().product()).map(|_| rng.random_range(-bound..bound)).collect();
            b.constant(tensor::of_floats(dims, &values))
        };
        let (directions, rows) =
            (1 + usize::from(self.direction == "bidirectional"), self.cell.gates() * self.hidden);
        let (mut width, table) = (5, weights(b, &[self.ids, 5]));
        let (mut below, mut finals) = (b.op("Gather", &[&table, WORDS]), String::new());
        for _ in 0..self.layers {
            let [input, recurrent] =
                [width, self.hidden].map(|columns| weights(b, &[directions, rows, columns]));
            let (bias, outputs) = (weights(b, &[directions, 2 * rows]), [b.fresh(), b.fresh()]);
            self.operator(b, &[&below, &input, &recurrent, &bias], &outputs);
            let (by_word, joined) = (b.transpose(&outputs[0], &[0, 2, 1, 3]), b.integers(&[0, 0, -1]));
            (below, width) = (b.op("Reshape", &[&by_word, &joined]), directions * self.hidden);
            finals = b.transpose(&outputs[1], &[1, 0, 2]);
        }
        let (features, head) = (b.op("Flatten", &[&finals]), weights(b, &[self.classes, width]));
        b.op_with("Gemm", &[&features, &head], vec![("transB", Attribute::Int(1))])
    }

    fn operator(&self, b: &mut Builder, inputs: &[&str], outputs: &[String]) {
        let mut attributes = vec![("hidden_size", Attribute::Int(self.hidden as i64))];
        attributes.extend((self.cell == Cell::Gru).then_some(("linear_before_reset", Attribute::Int(1))));
        let op = match self.cell {
            Cell::Lstm => "LSTM",
            Cell::Gru | Cell::GruResetBefore => "GRU",
            Cell::Tanh | Cell::Relu => "RNN",
        };
        b.node(op, inputs, outputs, attributes);
        let named = |name: &str, kind| AttributeProto {
            name: Some(name.into()),
            r#type: Some(kind),
            ..Default::default()
        };
        let attributes = &mut b.nodes.last_mut().unwrap().attribute;
        attributes.push(AttributeProto {
            s: Some(self.direction.into()),
            ..named("direction", AttributeType::STRING)
        });
        if self.cell == Cell::Relu {
            attributes.push(AttributeProto {
                strings: vec!["Relu".into(); 2],
                ..named("activations", AttributeType::STRINGS)
            });
        }
    }
}
