//! Finds a graph's interface by running it. A file does not say which axis is the batch, so each way
//! to feed it is tried, until one gives every word an answer that the other words cannot change.

use std::ops::RangeInclusive;

use nerode_core::Symbol;

use super::trial::{LENGTHS, Trial};
use super::{Encoding, Feed, Interface, Outputs};
use crate::general::{Runtime, Workers};
use crate::{Error, Result, Settings};

/// A graph that takes words this long is believed to take any.
const LONG: usize = 600;

/// The trials on one graph.
pub struct Prober<'a> {
    pub runtime: &'a Runtime,
    pub workers: &'a Workers,
    pub settings: &'a Settings,
    pub outputs: Outputs,
}

impl Prober<'_> {
    /// The first of `feeds` that works, or else why the likeliest does not.
    pub fn interface(&self, feeds: &[Feed]) -> Result<Interface> {
        // A graph may declare a free batch and yet hold a size from its example, or mix its words.
        let singly = feeds.iter().filter(|feed| feed.batch.is_none());
        let singly = singly.map(|feed| (Feed { batch: Some(1), ..feed.clone() }, true));
        let mut failure = None;
        for (feed, is_fallback) in feeds.iter().map(|feed| (feed.clone(), false)).chain(singly) {
            if is_fallback && matches!(failure, Some(Error::Options(_))) {
                break;
            }
            let error = match Encoding::new(self.settings, feed.table, feed.length) {
                Err(error) => error,
                Ok(encoding) => {
                    match Trial::new(self, encoding, feed, is_fallback).interface() {
                        // Only a graph that does not work this way is a reason to try another.
                        Err(error @ Error::Graph(_)) => error,
                        settled => return settled,
                    }
                }
            };
            failure.get_or_insert(error);
        }
        Err(failure.expect("there is a feed"))
    }

    /// Whether the graph gives a word of this length an answer.
    pub fn answers(&self, interface: &Interface, length: usize) -> bool {
        let symbols = interface.encoding.ids.len();
        let word: Vec<Symbol> = (0..length).map(|place| (place % symbols) as Symbol).collect();
        let answer = interface.log_odds(self.runtime, &[&word], self.workers);
        answer.is_ok_and(|log_odds| length > 0 || !log_odds[0].is_nan())
    }

    /// Whether the empty word still gives the graph something to read, and gets an answer.
    pub fn takes_empty_word(&self, interface: &Interface) -> bool {
        let Interface { encoding, feed, reading } = interface;
        let is_plainly_padded = feed.length.is_some() && feed.inputs.len() == 1 && !reading.is_per_step();
        (encoding.framing.marks() > 0 || is_plainly_padded) && self.answers(interface, 0)
    }

    /// The lengths of the non-empty words that the graph answers.
    pub fn lengths(&self, interface: &Interface) -> RangeInclusive<usize> {
        let longest = interface.encoding.longest();
        let answers = |length| self.answers(interface, length);
        let shortest = (1..=LENGTHS[1].min(longest)).find(|&length| answers(length)).unwrap_or(1);
        if interface.feed.length.is_some() || answers(LONG) {
            return shortest..=longest;
        }
        let longer: Vec<usize> = (shortest + 1..LONG).collect();
        shortest..=shortest + longer.partition_point(|&length| answers(length))
    }
}
