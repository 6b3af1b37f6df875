//! One thread's depth-first walk through a part of the search tree.

use super::branch::{Brancher, Choice, Memory};
use crate::merge::{Fringe, Mark};
use crate::{Decision, Problem, Result};

/// A walk pauses after about this much work: a fraction of a millisecond.
const STRIDE: u64 = 50_000;

/// Whether some DFA of at most `states` states is within `eta`.
pub(super) struct Question<'a> {
    pub problem: &'a Problem<'a>,
    pub states: usize,
    pub eta: f64,
}

/// The rank of the choice taken at each depth.
pub(super) type Path = Vec<usize>;

/// A node on the way from the root.
struct Frame {
    blue: usize,
    /// Its choices are `start..end` in the walk's list; those from `next` on are untried.
    start: usize,
    next: usize,
    end: usize,
    /// The rank of the choice in force, and how to take it back.
    taken: Option<(usize, Mark)>,
    /// The brancher's mark from before this node.
    memory: Memory,
}

pub(super) struct Walk<'a> {
    question: &'a Question<'a>,
    fringe: Fringe,
    brancher: Brancher,
    frames: Vec<Frame>,
    choices: Vec<Choice>,
    work: u64,
}

impl<'a> Walk<'a> {
    /// A walk through the subtree at the end of `start`.
    pub fn new(question: &'a Question<'a>, fringe: Fringe, start: &[usize]) -> Self {
        let brancher = Brancher::new(question.states);
        let mut walk = Self { question, fringe, brancher, frames: Vec::new(), choices: Vec::new(), work: 0 };
        for &rank in start {
            walk.expand();
            let frame = walk.frames.last_mut().expect("the path was walked before");
            frame.next += rank;
            frame.end = frame.next + 1;
            walk.take_next();
        }
        walk.work = 0;
        walk
    }

    /// The work on this walk's own nodes, which is the same however the tree is split.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// What it took to copy the graph and to get here.
    pub fn start_up_work(&self) -> u64 {
        self.fringe.size() as u64 + self.fringe.work()
    }

    /// Where it stands.
    pub fn path(&self) -> Path {
        self.frames.iter().filter_map(|frame| Some(frame.taken?.0)).collect()
    }

    /// Gives up the shallowest untried choice, for another walk to take.
    pub fn give_away(&mut self) -> Option<Path> {
        let depth = self.frames.iter().position(|frame| frame.next < frame.end)?;
        let mut path = self.path();
        let frame = &mut self.frames[depth];
        path.truncate(depth);
        path.push(frame.next - frame.start);
        frame.next += 1;
        Some(path)
    }

    /// Walks on for a moment, and gives the decision on its subtree if it comes to one.
    pub fn advance(&mut self) -> Result<Option<Decision>> {
        let pause = self.work + STRIDE;
        while self.work < pause {
            if !self.expand() {
                // A DFA that only rounded weights let through is passed over.
                self.work += self.fringe.size() as u64;
                if let Some(found) = self.question.problem.judge(&self.fringe.table()?, self.question.eta) {
                    return Ok(Some(Decision::Feasible(found)));
                }
            }
            if !self.take_next() {
                return Ok(Some(Decision::Refuted));
            }
        }
        Ok(None)
    }

    /// Lists the choices here, unless every blue is settled.
    fn expand(&mut self) -> bool {
        let (start, memory, before) = (self.choices.len(), self.brancher.mark(), self.fringe.work());
        let Some(blue) = self.brancher.branch(&mut self.fringe, &mut self.choices) else { return false };
        self.work += self.fringe.work() - before + self.fringe.blues() as u64;
        self.frames.push(Frame { blue, start, next: start, end: self.choices.len(), taken: None, memory });
        true
    }

    /// Moves to the next node in depth-first order, if there is one.
    fn take_next(&mut self) -> bool {
        while let Some(frame) = self.frames.last_mut() {
            if let Some((_, mark)) = frame.taken.take() {
                self.fringe.undo(mark);
            }
            if frame.next < frame.end {
                let mark = self.fringe.settle(frame.blue, self.choices[frame.next].red);
                frame.taken = Some((frame.next - frame.start, mark));
                frame.next += 1;
                return true;
            }
            self.choices.truncate(frame.start);
            self.brancher.undo(frame.memory);
            self.frames.pop();
        }
        false
    }
}
