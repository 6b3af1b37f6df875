//! Plots that compare groups of values.

use kuva::backend::svg::SvgBackend;
use kuva::prelude::{BarPlot, BoxPlot, Figure, Histogram, Layout, Plot, TickFormat};

use super::{Caption, colour, decimal_ticks, log_range, plain, whole_step};

const ROW_HEIGHT: f64 = 19.0;
const WIDTH: f64 = 720.0;
const HISTOGRAMS_A_ROW: usize = 4;
const MAX_BINS: f64 = 20.0;

/// The values of one treatment. It must have at least one.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name.
    pub label: String,
    /// Groups of one family share a colour.
    pub family: usize,
    /// The values.
    pub values: Vec<f64>,
}

impl Group {
    fn mean(&self) -> f64 {
        self.values.iter().sum::<f64>() / self.values.len() as f64
    }

    fn standard_error(&self) -> f64 {
        let (mean, count) = (self.mean(), self.values.len() as f64);
        let squares: f64 = self.values.iter().map(|value| (value - mean).powi(2)).sum();
        (squares / (count * (count - 1.0)).max(1.0)).sqrt()
    }
}

fn values(groups: &[Group]) -> impl Iterator<Item = f64> + Clone {
    groups.iter().flat_map(|group| group.values.iter().copied())
}

/// A row for each group, with the values along the horizontal axis.
fn rows(caption: Caption<'_>, plot: Plot, count: usize, axis: impl FnOnce(Layout) -> Layout) -> String {
    let plots = vec![plot];
    let layout = caption.heading(Layout::auto_from_plots(&plots)).with_x_label(plain(caption.measure));
    let layout = layout.with_width(WIDTH).with_height(130.0 + ROW_HEIGHT * count as f64);
    kuva::render_to_svg(plots, axis(layout.with_x_tick_format(decimal_ticks())))
}

/// A bar for each group's mean, with its standard error where it has several values.
pub fn bars(caption: Caption<'_>, groups: &[Group]) -> String {
    let upward = || groups.iter().rev();
    let bars = upward().map(|group| (plain(&group.label), group.mean(), colour(group.family)));
    let mut plot = BarPlot::new().with_colored_bars(bars).with_horizontal(true);
    if groups.iter().any(|group| group.values.len() > 1) {
        plot = plot.with_error(upward().map(Group::standard_error));
    }
    let all_zero = values(groups).all(|value| value == 0.0);
    rows(caption, plot.into(), groups.len(), |layout| match all_zero {
        true => layout.with_x_axis_min(0.0).with_x_axis_max(1.0),
        false => layout.with_x_axis_min(0.0),
    })
}

/// A box of quartiles for each group, on a logarithmic axis.
pub fn boxes(caption: Caption<'_>, groups: &[Group]) -> String {
    let (low, high) = log_range(values(groups));
    let add = |plot: BoxPlot, group: &Group| {
        plot.with_group(plain(&group.label), group.values.iter().map(|value| value.max(low)))
    };
    let plot = groups.iter().rev().fold(BoxPlot::new(), add).with_horizontal(true);
    let plot = plot.with_group_colors(groups.iter().rev().map(|group| colour(group.family)));
    rows(caption, plot.into(), groups.len(), |layout| {
        layout.with_log_x().with_x_axis_min(low).with_x_axis_max(high)
    })
}

/// A small histogram for each group of whole numbers, all on the same axes.
pub fn histograms(caption: Caption<'_>, groups: &[Group]) -> String {
    let span = values(groups).fold(2.0, f64::max) + 1.0;
    let width = (span / MAX_BINS).ceil();
    let bins = (span / width).ceil() as usize;
    let edges: Vec<f64> = (0..=bins).map(|bin| bin as f64 * width - 0.5).collect();
    let tallest = groups.iter().map(|group| group.values.len()).max().unwrap_or(1) as f64;
    let panel = |(index, group): (usize, &Group)| {
        let mut counts = vec![0.0; bins];
        group.values.iter().for_each(|value| counts[(value / width) as usize] += 1.0);
        let plots = vec![Histogram::from_bins(edges.clone(), counts).with_color(colour(group.family)).into()];
        let mut layout = Layout::new((edges[0], edges[bins]), (0.0, tallest))
            .with_title(plain(&group.label))
            .with_x_axis_min(edges[0])
            .with_x_axis_max(edges[bins])
            .with_x_tick_step(whole_step(span))
            .with_y_axis_max(tallest)
            .with_y_tick_step(whole_step(tallest))
            .with_tick_format(TickFormat::Integer);
        layout = layout.with_title_size(10).with_label_size(11).with_tick_size(10).with_y_label("Learners");
        if index + HISTOGRAMS_A_ROW >= groups.len() {
            layout = layout.with_x_label(plain(caption.measure));
        }
        (plots, layout.with_force_margins(50.0, 10.0).with_force_margins_y(24.0, 40.0))
    };
    let (plots, layouts) = groups.iter().enumerate().map(panel).unzip();
    let figure = Figure::new(groups.len().div_ceil(HISTOGRAMS_A_ROW), groups.len().min(HISTOGRAMS_A_ROW));
    let figure =
        figure.with_plots(plots).with_layouts(layouts).with_cell_size(270.0, 150.0).with_spacing(4.0);
    SvgBackend.render_scene(
        &figure
            .with_title(plain(&format!("{}. {}", caption.title, caption.note)))
            .with_title_size(16)
            .render(),
    )
}
