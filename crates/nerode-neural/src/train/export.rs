//! A trained classifier as a standard ONNX file.

use nerode_core::Alphabet;
use rten_onnx::onnx::{
    DataType, Dimension, GraphProto, ModelProto, OperatorSetIdProto, TensorProto, TensorShapeProto,
    TypeProto, TypeProtoTensor, ValueInfoProto,
};

use super::Weights;
use crate::network::{Cell, Matrix};
use crate::onnx::build::{Attribute, Builder};
use crate::onnx::tensor::of_floats;
use crate::{IdOptions, Metadata};

const IR_VERSION: i64 = 8;
const OPSET: i64 = 17;
/// A model whose graph holds only its name. The standard wants one, and the encoder has no field for
/// it; protocol buffers merge a message that comes twice.
const GRAPH_NAME: &[u8] = b"\x3a\x08\x12\x06nerode";

impl Weights {
    /// The classifier as ONNX: `tokens` of shape `[batch, time]`, with ids from 0 in the order of
    /// `alphabet`, give `probabilities` of shape `[batch, 2]`.
    ///
    /// # Panics
    /// If the cell is [`Cell::Relu`].
    pub fn to_onnx(&self, alphabet: &Alphabet) -> Vec<u8> {
        let ids = IdOptions { first_id: Some(0), ..IdOptions::default() };
        let model = ModelProto {
            ir_version: Some(IR_VERSION),
            graph: Some(self.graph()),
            opset_import: vec![OperatorSetIdProto { domain: Some(String::new()), version: Some(OPSET) }],
            metadata_props: Metadata { alphabet: Some(alphabet.clone()), ids }.entries(),
            producer_name: Some("nerode".into()),
            producer_version: Some(env!("CARGO_PKG_VERSION").into()),
        };
        [GRAPH_NAME, &model.write_buf().expect("memory can be written")].concat()
    }

    fn graph(&self) -> GraphProto {
        let mut attributes = vec![("hidden_size", Attribute::Int(self.units as i64))];
        let operator = match self.cell {
            Cell::Lstm => "LSTM",
            Cell::Gru => "GRU",
            Cell::Tanh => "RNN",
            cell => panic!("{cell:?} is not exported"),
        };
        attributes.extend((self.cell == Cell::Gru).then_some(("linear_before_reset", Attribute::Int(1))));
        let mut nodes = Builder::new("step");
        let by_time = nodes.transpose("tokens", &[1, 0]);
        let inputs = nodes.op("Gather", &["embedding", &by_time]);
        let states = [nodes.fresh(), nodes.fresh()];
        nodes.node(operator, &[&inputs, "input", "recurrent", "bias"], &states, attributes);
        let last = nodes.item(&states[1], 0);
        let logits =
            nodes.op_with("Gemm", &[&last, "head", "head_bias"], vec![("transB", Attribute::Int(1))]);
        nodes.node("Softmax", &[&logits], &["probabilities".into()], vec![("axis", Attribute::Int(1))]);
        let free = |name: &str| Dimension { dim_param: Some(name.into()), dim_value: None };
        let classes = Dimension { dim_param: None, dim_value: Some(self.classes as i64) };
        GraphProto {
            node: nodes.nodes,
            initializer: self.tensors(),
            input: vec![typed("tokens", DataType::INT64, vec![free("batch"), free("time")])],
            output: vec![typed("probabilities", DataType::FLOAT, vec![free("batch"), classes])],
            value_info: Vec::new(),
        }
    }

    /// The weights without their padding.
    fn tensors(&self) -> Vec<TensorProto> {
        let (units, hidden, gates) = (self.units, self.recurrent.columns, self.cell.gates() * self.units);
        let unpadded =
            |values: &[f32]| Vec::from_iter(values.chunks(hidden).flat_map(|row| &row[..units]).copied());
        let table = Matrix { columns: gates, values: unpadded(&self.table.values) };
        let tokens = table.rows().len();
        // The table is the embedding times the input weights, so the smaller of the two is an identity.
        let (embedding, input) =
            if tokens <= gates { (identity(tokens), table.transposed()) } else { (table, identity(gates)) };
        let recurrent =
            self.recurrent.values.chunks(hidden * hidden).flat_map(|gate| unpadded(&gate[..units * hidden]));
        let bias = [vec![0.0; gates], unpadded(&self.recurrent_bias)].concat();
        let named = |name: &str, dims: &[usize], values: &[f32]| TensorProto {
            name: Some(name.into()),
            ..of_floats(dims, values)
        };
        vec![
            named("embedding", &[tokens, embedding.columns], &embedding.values),
            named("input", &[1, gates, input.columns], &input.values),
            named("recurrent", &[1, gates, units], &Vec::from_iter(recurrent)),
            named("bias", &[1, 2 * gates], &bias),
            named("head", &[self.classes, units], &unpadded(&self.head.values[..self.classes * hidden])),
            named("head_bias", &[self.classes], &self.head_bias[..self.classes]),
        ]
    }
}

fn identity(size: usize) -> Matrix {
    Matrix { columns: size, values: (0..size * size).map(|at| f32::from(at / size == at % size)).collect() }
}

fn typed(name: &str, kind: DataType, dim: Vec<Dimension>) -> ValueInfoProto {
    let tensor_type = Some(TypeProtoTensor { elem_type: Some(kind), shape: Some(TensorShapeProto { dim }) });
    ValueInfoProto { name: Some(name.into()), r#type: Some(TypeProto { tensor_type, sequence: None }) }
}
