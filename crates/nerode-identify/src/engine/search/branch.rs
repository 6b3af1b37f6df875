//! Which blue to settle next, and in what order to try its choices.
//!
//! The blue is the one whose merges promise the smallest subtrees in all. One that can join no red
//! comes first: it is promoted without a branch, or ends the branch if no state is left.

use crate::merge::{Fringe, Price};

/// A merge that uses the whole allowance counts e^−this of a free one.
const DECAY: f64 = 8.0;
/// With no state left and weight to spare, only blues with this share of the heaviest one's mass
/// compete: they use up the allowance soonest, and a wider look costs more than it saves.
const HEAVY: f64 = 0.9;

/// One way to settle a blue: a merge into a red, or else a promotion.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub red: Option<usize>,
    evidence: f64,
}

/// What was last seen of a blue's merges.
#[derive(Clone, Copy, Default)]
struct Outlook {
    /// The merges on the path at the time. Promotions since then have changed no price.
    merges: usize,
    mass: i64,
    /// The merges into the reds below this one count `size` together.
    priced: usize,
    size: f64,
}

/// The lengths of the brancher's logs.
#[derive(Clone, Copy)]
pub(super) struct Memory(usize, usize);

pub(super) struct Brancher {
    states: usize,
    /// A row of bits for each blue: the reds that it cannot join. Merges only add to the cost, so a
    /// refusal holds for the whole subtree.
    refused: Logged<u64>,
    row: usize,
    outlooks: Logged<Outlook>,
    /// Scratch: the open blues with their rank, and the merges of the blue in hand and of the best one.
    order: Vec<(f64, usize)>,
    merges: Vec<(usize, Price)>,
    best_merges: Vec<(usize, Price)>,
}

impl Brancher {
    pub fn new(states: usize) -> Self {
        Self {
            states,
            refused: Logged::default(),
            row: 0,
            outlooks: Logged::default(),
            order: Vec::new(),
            merges: Vec::new(),
            best_merges: Vec::new(),
        }
    }

    pub fn mark(&self) -> Memory {
        Memory(self.refused.log.len(), self.outlooks.log.len())
    }

    /// Forgets what was learned since `mark`.
    pub fn undo(&mut self, mark: Memory) {
        self.refused.undo(mark.0);
        self.outlooks.undo(mark.1);
    }

    /// Picks a blue, and appends its choices, likeliest first. `None` if no blue is open.
    pub fn branch(&mut self, fringe: &mut Fringe, choices: &mut Vec<Choice>) -> Option<usize> {
        let blue = self.pick(fringe)?;
        let start = choices.len();
        let merges = self.best_merges.iter();
        choices.extend(merges.map(|&(red, price)| Choice { red: Some(red), evidence: price.evidence() }));
        choices.extend((fringe.reds() < self.states).then_some(Choice { red: None, evidence: 0.0 }));
        choices[start..].sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        Some(blue)
    }

    /// The blue with the smallest outlook. Its merges are left in `best_merges`.
    fn pick(&mut self, fringe: &mut Fringe) -> Option<usize> {
        self.rank_blues(fringe);
        let (mut best, mut least, mut is_listed) = (self.order.first()?.1, f64::INFINITY, false);
        for place in 0..self.order.len() {
            let blue = self.order[place].1;
            let last = self.outlooks.values[blue];
            // Until a blue gains weight, its costs seldom rise by much.
            if fringe.allowance() > 0 && last.mass == fringe.mass(blue) && last.size > least {
                continue;
            }
            let known = if last.merges == fringe.merges() { last } else { Outlook::default() };
            let size = self.look_ahead(fringe, blue, known, least);
            if size < least {
                (best, least, is_listed) = (blue, size, known.size == 0.0);
                std::mem::swap(&mut self.merges, &mut self.best_merges);
            }
            if least == 0.0 {
                break;
            }
        }
        if !is_listed {
            self.look_ahead(fringe, best, Outlook::default(), f64::INFINITY);
            std::mem::swap(&mut self.merges, &mut self.best_merges);
        }
        Some(best)
    }

    /// Lists the blues worth a look, those with few choices and much weight first.
    fn rank_blues(&mut self, fringe: &Fringe) {
        self.row = self.states.min(fringe.size()).div_ceil(64);
        if self.outlooks.values.len() < fringe.blues() {
            self.outlooks.values.resize(fringe.blues(), Outlook::default());
            self.refused.values.resize(fringe.blues() * self.row, 0);
        }
        let heaviest = || fringe.open_blues().map(|blue| fringe.mass(blue)).max().unwrap_or(0) as f64;
        let is_narrow = fringe.allowance() > 0 && fringe.reds() == self.states;
        let lightest = if is_narrow { HEAVY * heaviest() } else { 0.0 };
        let Self { order, refused, row, .. } = self;
        order.clear();
        order.extend(fringe.open_blues().filter(|&blue| fringe.mass(blue) as f64 >= lightest).map(|blue| {
            let refusals: u32 =
                refused.values[blue * *row..][..*row].iter().map(|word| word.count_ones()).sum();
            ((fringe.reds() - refusals as usize) as f64 + 1.0 / (2.0 + fringe.mass(blue) as f64), blue)
        }));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// What the merges of `blue` count together, going on from `outlook`. It stops at `enough`.
    fn look_ahead(&mut self, fringe: &mut Fringe, blue: usize, mut outlook: Outlook, enough: f64) -> f64 {
        self.merges.clear();
        while outlook.size < enough
            && let Some(red) = self.next_red(blue, outlook.priced).filter(|&red| red < fringe.reds())
        {
            outlook.priced = red + 1;
            let price = fringe.price(blue, red, fringe.slack());
            if price.cost <= fringe.slack() {
                outlook.size += self.subtree(fringe, price);
                self.merges.push((red, price));
            } else {
                let word = blue * self.row + red / 64;
                self.refused.set(word, self.refused.values[word] | 1 << (red % 64));
            }
        }
        self.outlooks.set(blue, Outlook { merges: fringe.merges(), mass: fringe.mass(blue), ..outlook });
        outlook.size
    }

    /// A guess, always above 0, at the size of the subtree behind a merge.
    fn subtree(&self, fringe: &Fringe, price: Price) -> f64 {
        if fringe.allowance() > 0 {
            (-DECAY * price.cost as f64 / fringe.allowance() as f64).exp()
        } else if fringe.reds() < self.states {
            // A merge with much evidence is likely right, and then takes long to refute.
            (1.0 + price.overlap as f64).sqrt().sqrt()
        } else {
            1.0
        }
    }

    /// The first red from `start` on that has not refused `blue`.
    fn next_red(&self, blue: usize, start: usize) -> Option<usize> {
        (start / 64..self.row).find_map(|word| {
            let passed = if word == start / 64 { (1 << (start % 64)) - 1 } else { 0 };
            let free = !(self.refused.values[blue * self.row + word] | passed);
            (free != 0).then(|| word * 64 + free.trailing_zeros() as usize)
        })
    }
}

/// Values whose changes can be taken back.
#[derive(Default)]
struct Logged<T> {
    values: Vec<T>,
    log: Vec<(usize, T)>,
}

impl<T> Logged<T> {
    fn set(&mut self, index: usize, value: T) {
        self.log.push((index, std::mem::replace(&mut self.values[index], value)));
    }

    fn undo(&mut self, mark: usize) {
        self.log.drain(mark..).rev().for_each(|(index, before)| self.values[index] = before);
    }
}
