//! Plots of measurements, as SVG.

mod groups;
mod lines;

pub use groups::{Group, bars, boxes, histograms};
use kuva::prelude::{Layout, TickFormat};
pub use lines::{Point, Series, lines};

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const COLOURS: [&str; 7] = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#555555"];

/// The words around a plot.
#[derive(Clone, Copy, Debug)]
pub struct Caption<'a> {
    /// What it shows.
    pub title: &'a str,
    /// What its marks mean.
    pub note: &'a str,
    /// What was measured, with its unit.
    pub measure: &'a str,
}

impl Caption<'_> {
    fn heading(&self, layout: Layout) -> Layout {
        let layout = layout.with_title(plain(self.title)).with_subtitle(plain(self.note));
        layout.with_title_size(16).with_subtitle_size(11).with_label_size(13).with_tick_size(11)
    }
}

fn colour(family: usize) -> &'static str {
    COLOURS[family % COLOURS.len()]
}

/// Text that kuva will not read as mathematics, and that XML allows.
fn plain(text: &str) -> String {
    text.replace('$', "\\$").replace(char::is_control, " ")
}

/// 1, 2, 5, 10, 20 and so on, from this power of ten.
fn round_numbers(power: i32) -> impl Iterator<Item = f64> {
    (power..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
}

/// Round numbers around the positive `values`. kuva's own choice can leave decades empty.
fn log_range(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let least = values.clone().filter(|&value| value > 0.0).reduce(f64::min).unwrap_or(1.0);
    let (most, power) = (values.fold(least, f64::max), least.log10().floor() as i32 - 1);
    let low = round_numbers(power).take_while(|&number| number < least).last();
    (low.unwrap_or(least), round_numbers(power).find(|&number| number > 1.2 * most).unwrap_or(most))
}

/// A round whole step that gives `span` a few ticks.
fn whole_step(span: f64) -> f64 {
    round_numbers(0).find(|step| span <= 7.0 * step).unwrap_or(span)
}

/// Ticks as plain decimals, without a float's noise.
fn decimal_ticks() -> TickFormat {
    TickFormat::Custom(std::sync::Arc::new(|tick| (tick as f32).to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text_in_every_plot() {
        let label = "<a> & $x^2$";
        let caption = Caption { title: label, note: "", measure: "" };
        let groups = [Group { label: label.into(), family: 9, values: vec![0.0, 1.0, 1.0] }];
        let points = vec![Point { x: 1.0, y: 0.0, cut: true }];
        let series = [Series { label: label.into(), family: 0, dashed: true, points }];
        let plots = [
            bars(caption, &groups),
            boxes(caption, &groups),
            histograms(caption, &groups),
            lines(caption, "", &series),
        ];
        for svg in plots {
            assert_eq!(svg.matches("&lt;a&gt; &amp; $x^2$").count(), 2, "{svg}");
            assert!(!svg.contains("NaN") && !svg.contains("inf\""));
        }
    }
}
