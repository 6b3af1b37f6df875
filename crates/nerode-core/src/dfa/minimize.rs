//! Hopcroft's algorithm, in O(symbols · states · log states).

use super::{Dfa, StateId};

impl Dfa {
    /// The minimal DFA of this language, numbered canonically: equal languages give equal tables.
    #[must_use]
    pub fn minimized(&self) -> Self {
        let dfa = self.reachable_from(Self::INITIAL);
        let sources = Sources::of(&dfa);
        let mut blocks = Partition::whole(dfa.states());
        dfa.state_ids().filter(|&state| dfa.is_accepting(state)).for_each(|state| blocks.mark(state));
        blocks.split_marked();
        // A split gives its smaller half a new number, so taking the blocks in order is the worklist.
        let (mut splitter, mut members) = (1, Vec::new());
        while splitter < blocks.ranges.len() {
            members.clear();
            members.extend_from_slice(blocks.members(splitter));
            for symbol in 0..dfa.symbols {
                members
                    .iter()
                    .flat_map(|&state| sources.leading_to(state, symbol))
                    .for_each(|&q| blocks.mark(q));
                blocks.split_marked();
            }
            splitter += 1;
        }
        let any = |block: StateId| blocks.members(block as usize)[0];
        let quotient = Self::from_fn(
            dfa.symbols,
            blocks.ranges.len(),
            |block, symbol| blocks.block_of[dfa.step(any(block), symbol) as usize],
            |block| dfa.is_accepting(any(block)),
        );
        quotient.reachable_from(blocks.block_of[0])
    }
}

/// The transitions, grouped by target and symbol.
struct Sources {
    symbols: usize,
    starts: Vec<u32>,
    states: Vec<StateId>,
}

impl Sources {
    fn of(dfa: &Dfa) -> Self {
        let symbols = dfa.symbols;
        let group = |edge: usize| dfa.next[edge] as usize * symbols + edge % symbols;
        let mut starts = vec![0; dfa.next.len() + 1];
        (0..dfa.next.len()).for_each(|edge| starts[group(edge)] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut states = vec![0; dfa.next.len()];
        for edge in 0..dfa.next.len() {
            starts[group(edge)] -= 1;
            states[starts[group(edge)] as usize] = (edge / symbols) as StateId;
        }
        Self { symbols, starts, states }
    }

    fn leading_to(&self, target: StateId, symbol: usize) -> &[StateId] {
        let group = target as usize * self.symbols + symbol;
        &self.states[self.starts[group] as usize..self.starts[group + 1] as usize]
    }
}

/// Blocks of states, each a range of `order` with its marked states at the front.
struct Partition {
    order: Vec<StateId>,
    position: Vec<usize>,
    block_of: Vec<StateId>,
    ranges: Vec<std::ops::Range<usize>>,
    marked: Vec<usize>,
    touched: Vec<usize>,
}

impl Partition {
    fn whole(states: usize) -> Self {
        Self {
            order: (0..states as StateId).collect(),
            position: (0..states).collect(),
            block_of: vec![0; states],
            ranges: std::iter::once(0..states).collect(),
            marked: vec![0],
            touched: Vec::new(),
        }
    }

    fn members(&self, block: usize) -> &[StateId] {
        &self.order[self.ranges[block].clone()]
    }

    /// Marks a state that is not marked yet.
    fn mark(&mut self, state: StateId) {
        let block = self.block_of[state as usize] as usize;
        let (from, to) = (self.position[state as usize], self.ranges[block].start + self.marked[block]);
        self.order.swap(from, to);
        self.position[self.order[from] as usize] = from;
        self.position[state as usize] = to;
        if self.marked[block] == 0 {
            self.touched.push(block);
        }
        self.marked[block] += 1;
    }

    fn split_marked(&mut self) {
        while let Some(block) = self.touched.pop() {
            let range = self.ranges[block].clone();
            let cut = range.start + std::mem::take(&mut self.marked[block]);
            let (front, back) = (range.start..cut, cut..range.end);
            if back.is_empty() {
                continue;
            }
            let (smaller, larger) = if front.len() <= back.len() { (front, back) } else { (back, front) };
            for &state in &self.order[smaller.clone()] {
                self.block_of[state as usize] = self.ranges.len() as StateId;
            }
            self.ranges[block] = larger;
            self.ranges.push(smaller);
            self.marked.push(0);
        }
    }
}
