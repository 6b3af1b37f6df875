//! Which blue to settle next, and in what order to try its choices.
//!
//! The blue is the one whose choices promise the smallest subtrees in all. A promotion or a free
//! merge counts 1, and a merge that uses up some of the allowance counts less.

use crate::merge::{Fringe, Price};

/// A merge that uses the whole allowance counts e^−this.
const DECAY: f64 = 5.0;

/// One way to settle a blue: a merge into a red, or else a promotion.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub red: Option<usize>,
    evidence: f64,
}

/// How much of a blue's outlook is known. It holds until the next merge.
#[derive(Clone, Copy, Default)]
struct Outlook {
    epoch: u64,
    /// The merges into the reds below this one count `size` together.
    priced: usize,
    size: f64,
}

pub(super) struct Brancher {
    states: usize,
    /// A row of bits for each blue: the reds that it cannot join. Merges only add to the cost, so a
    /// refusal holds for the whole subtree.
    refused: Vec<u64>,
    row: usize,
    /// The words of `refused` that were changed, with their old values.
    trail: Vec<(usize, u64)>,
    outlooks: Vec<Outlook>,
    epoch: u64,
    /// Scratch: the open blues with their rank, and the merges of the blue in hand and of the best one.
    order: Vec<(f64, usize)>,
    merges: Vec<(usize, Price)>,
    best_merges: Vec<(usize, Price)>,
}

impl Brancher {
    pub fn new(states: usize) -> Self {
        Self {
            states,
            refused: Vec::new(),
            row: 0,
            trail: Vec::new(),
            outlooks: Vec::new(),
            epoch: 1,
            order: Vec::new(),
            merges: Vec::new(),
            best_merges: Vec::new(),
        }
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets the refusals since `mark`.
    pub fn undo(&mut self, mark: usize) {
        self.trail.drain(mark..).rev().for_each(|(word, before)| self.refused[word] = before);
    }

    /// To be called at any step but a forced promotion, which alone leaves all prices as they are.
    pub fn forget_prices(&mut self) {
        self.epoch += 1;
    }

    /// Picks a blue, and appends its choices, likeliest first. `None` if no blue is open.
    pub fn branch(&mut self, fringe: &mut Fringe, choices: &mut Vec<Choice>) -> Option<usize> {
        self.rank_blues(fringe);
        let mut best = (f64::INFINITY, self.order.first()?.1, false);
        for place in 0..self.order.len() {
            let blue = self.order[place].1;
            let is_whole = self.outlooks[blue].epoch != self.epoch;
            let size = self.look_ahead(fringe, blue, best.0);
            if size < best.0 {
                best = (size, blue, is_whole);
                std::mem::swap(&mut self.merges, &mut self.best_merges);
            }
            if size == 0.0 {
                break;
            }
        }
        let (_, blue, is_whole) = best;
        if !is_whole {
            self.outlooks[blue].epoch = 0;
            self.look_ahead(fringe, blue, f64::INFINITY);
            std::mem::swap(&mut self.merges, &mut self.best_merges);
        }
        let start = choices.len();
        let merges = self.best_merges.iter();
        choices.extend(merges.map(|&(red, price)| Choice { red: Some(red), evidence: price.evidence() }));
        choices.extend((fringe.reds() < self.states).then_some(Choice { red: None, evidence: 0.0 }));
        choices[start..].sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        Some(blue)
    }

    /// Lists the blues worth a look, those with few choices and much weight first.
    fn rank_blues(&mut self, fringe: &Fringe) {
        self.row = self.states.min(fringe.size()).div_ceil(64);
        if self.outlooks.len() < fringe.blues() {
            self.outlooks.resize(fringe.blues(), Outlook::default());
            self.refused.resize(fringe.blues() * self.row, 0);
        }
        let Self { order, refused, row, .. } = self;
        order.clear();
        order.extend(fringe.open_blues().map(|blue| {
            let refusals: u32 = refused[blue * *row..][..*row].iter().map(|word| word.count_ones()).sum();
            ((fringe.reds() - refusals as usize) as f64 + 1.0 / (2.0 + fringe.mass(blue) as f64), blue)
        }));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// What the merges of `blue` count together. It stops once that reaches `enough`.
    fn look_ahead(&mut self, fringe: &mut Fringe, blue: usize, enough: f64) -> f64 {
        let mut outlook = self.outlooks[blue];
        if outlook.epoch != self.epoch {
            outlook = Outlook { epoch: self.epoch, ..Outlook::default() };
        }
        let decay = -DECAY / (fringe.allowance() + 1) as f64;
        self.merges.clear();
        while outlook.size < enough
            && let Some(red) = self.next_red(blue, outlook.priced).filter(|&red| red < fringe.reds())
        {
            outlook.priced = red + 1;
            if let Some(price) = fringe.price(blue, red, fringe.slack()) {
                outlook.size += if price.cost == 0 { 1.0 } else { (decay * price.cost as f64).exp() };
                self.merges.push((red, price));
            } else {
                let word = blue * self.row + red / 64;
                self.trail.push((word, self.refused[word]));
                self.refused[word] |= 1 << (red % 64);
            }
        }
        self.outlooks[blue] = outlook;
        outlook.size
    }

    /// The first red from `start` on that has not refused `blue`.
    fn next_red(&self, blue: usize, start: usize) -> Option<usize> {
        (start / 64..self.row).find_map(|word| {
            let passed = if word == start / 64 { (1 << (start % 64)) - 1 } else { 0 };
            let free = !(self.refused[blue * self.row + word] | passed);
            (free != 0).then(|| word * 64 + free.trailing_zeros() as usize)
        })
    }
}
