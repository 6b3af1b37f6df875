//! The plot of states against error, in percentages of its box, so that it fits any width.

use serde::Serialize;

use super::View;

/// The height of the smallest error above zero. A logarithmic axis has no zero, so that lies below a gap.
const ZERO_GAP: f64 = 14.0;
const MAX_DECADES: f64 = 6.0;
const MAX_LINEAR_STATES: usize = 60;
const MAX_TICKS: usize = 8;

#[derive(Serialize)]
pub(super) struct Plot {
    points: Vec<Point>,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
}

#[derive(Serialize)]
struct Point {
    view: usize,
    x: f64,
    y: f64,
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    label: String,
}

impl Plot {
    /// `None` unless at least two views have an error.
    pub fn of(views: &[View]) -> Option<Self> {
        let measured = views.iter().enumerate();
        let data: Vec<(usize, usize, f64)> = measured
            .filter_map(|(index, view)| Some((index, view.automaton.dfa().states(), view.error?)))
            .collect();
        if data.len() < 2 {
            return None;
        }
        let (x, x_ticks) = states_axis(data.iter().map(|point| point.1).max()?.max(2));
        let (y, y_ticks) = error_axis(data.iter().map(|point| point.2));
        let points = data.iter().map(|&(view, states, error)| Point { view, x: x(states), y: y(error) });
        Some(Self { points: points.collect(), x_ticks, y_ticks })
    }
}

fn states_axis(most: usize) -> (impl Fn(usize) -> f64, Vec<Tick>) {
    let is_linear = most <= MAX_LINEAR_STATES;
    let scale = move |states: usize| if is_linear { states as f64 - 1.0 } else { (states as f64).ln() };
    let place = move |states| 100.0 * scale(states) / scale(most);
    let round = (0..7).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let values: Vec<usize> = match round.clone().find(|step| most / step <= MAX_TICKS) {
        Some(step) if is_linear => (1..=most)
            .filter(|&states| states == 1 || (states % step == 0 && (step < 2 || states > 2)))
            .collect(),
        _ => round.take_while(|&states| states <= most).collect(),
    };
    (place, values.into_iter().map(|states| Tick { at: place(states), label: states.to_string() }).collect())
}

fn error_axis(errors: impl Iterator<Item = f64> + Clone) -> (impl Fn(f64) -> f64, Vec<Tick>) {
    let least = errors.clone().filter(|&error| error > 0.0).fold(0.1, f64::min);
    let decades = (-least.log10()).ceil().min(MAX_DECADES);
    let gap = if errors.into_iter().any(|error| error <= 0.0) { ZERO_GAP } else { 0.0 };
    let place = move |error: f64| match error > 0.0 {
        true => gap + (100.0 - gap) * (1.0 + error.log10() / decades).max(0.0),
        false => 0.0,
    };
    let tick = |decade: i32| {
        let (error, decimals) = (10_f64.powi(-decade), (decade - 2).max(0) as usize);
        Tick { at: place(error), label: format!("{:.decimals$}%", 100.0 * error) }
    };
    let zero = (gap > 0.0).then(|| Tick { at: 0.0, label: "0".to_owned() });
    (place, (0..=decades as i32).map(tick).chain(zero).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_lie_on_a_logarithmic_axis_with_zero_below_it() {
        let (place, ticks) = error_axis([0.5, 0.002, 0.0].into_iter());
        let labels: Vec<&str> = ticks.iter().map(|tick| &*tick.label).collect();
        assert_eq!(labels, ["100%", "10%", "1%", "0.1%", "0"]);
        assert_eq!([1.0, 0.001, 0.0].map(|error| place(error).round()), [100.0, ZERO_GAP, 0.0]);
    }
}
