//! Branches and loops, whose conditions must be known, and the sequences that loops collect.

use super::tensor::{Tensor, place};
use super::{Call, Tracer};
use crate::onnx::graph::Node;

impl<'g> Tracer<'g> {
    pub(super) fn branch(&mut self, call: &Call<'g>) -> Option<Vec<Tensor>> {
        let name = if call.input(0)?.integer()? == 0 { "else_branch" } else { "then_branch" };
        self.graph(call.node.subgraph(name)?, Vec::new())?.into_iter().collect()
    }

    pub(super) fn repeat(&mut self, call: &Call<'g>) -> Option<Vec<Tensor>> {
        let body = call.node.subgraph("body")?;
        let rounds = call.input(0).map_or(Some(i64::MAX), Tensor::integer)?;
        let always = Tensor::of_integers(Vec::new(), [1]);
        // The condition, then the values that one round hands to the next.
        let mut carried = vec![call.input(1).cloned().or(always)?];
        carried.extend(call.inputs.iter().skip(2).flatten().cloned());
        let mut collected = vec![Vec::new(); body.output.len().checked_sub(carried.len())?];
        let mut round = 0;
        while round < rounds && carried[0].integer()? != 0 {
            self.expressions.spend(64)?;
            let count = carried.len();
            carried.insert(0, Tensor::of_integers(Vec::new(), [round])?);
            carried = self.graph(body, carried)?.into_iter().collect::<Option<_>>()?;
            collected.iter_mut().zip(carried.split_off(count)).for_each(|(list, entry)| list.push(entry));
            round += 1;
        }
        if round < rounds && self.is_distant_bound(rounds, self.possible.len()) {
            return None;
        }
        let collected = collected.iter().map(|list| Tensor::stack(list));
        carried.into_iter().skip(1).map(Some).chain(collected).collect()
    }
}

/// The operators on sequences of tensors of one shape.
pub fn sequence(call: &Call) -> Option<Tensor> {
    let node = call.node;
    if node.op() == "SequenceEmpty" {
        return Tensor::new(vec![0], Vec::new(), false);
    }
    let x = call.input(0)?;
    let len = *x.shape.first()?;
    let entries = || (0..len).map(|index| x.entry(index));
    match node.op() {
        "SequenceLength" => Tensor::of_integers(Vec::new(), [len as i64]),
        "SequenceAt" => x.entry(place(call.input(1)?.integer()?, len)?),
        "SequenceInsert" if call.input(2).is_none() => {
            Tensor::concat(&[x.clone(), call.input(1)?.with_axis(0)?], 0)
        }
        "ConcatFromSequence" => {
            let is_new = node.int("new_axis", 0) != 0;
            let axis = place(node.int("axis", 0), x.shape.len() - usize::from(!is_new))?;
            let part = |entry: Option<Tensor>| if is_new { entry?.with_axis(axis) } else { entry };
            Tensor::concat(&entries().map(part).collect::<Option<Vec<_>>>()?, axis)
        }
        "SplitToSequence" => {
            let axis = call.axis(0)?;
            let size = call
                .input(1)
                .map_or(Some(1), |sizes| sizes.sizes()?.first().copied())
                .filter(|&size| size > 0)?;
            let starts = (0..x.shape[axis]).step_by(size);
            let parts = Tensor::stack(
                &starts.map(|start| x.part(axis, start..start + size)).collect::<Option<Vec<_>>>()?,
            )?;
            let mut shape = parts.shape.clone();
            if call.input(1).is_none() && node.int("keepdims", 1) == 0 {
                shape.remove(axis + 1);
            }
            parts.reshaped(shape)
        }
        _ => None,
    }
}
