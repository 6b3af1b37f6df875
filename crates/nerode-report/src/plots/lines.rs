use kuva::prelude::{Layout, LinePlot, MarkerShape, Plot, ScatterPlot};

use super::{Caption, colour, decimal_ticks, log_range, plain, whole_step};

/// A measurement.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// A whole number, such as a size.
    pub x: f64,
    /// The value.
    pub y: f64,
    /// Whether a limit cut it short, so that the true value is larger. It is drawn as a cross.
    pub cut: bool,
}

/// One line.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its name.
    pub label: String,
    /// Series of one family share a colour.
    pub family: usize,
    /// Whether the line is dashed.
    pub dashed: bool,
    /// The points, from left to right.
    pub points: Vec<Point>,
}

/// A line for each series, on a logarithmic axis.
pub fn lines(caption: Caption<'_>, x_label: &str, series: &[Series]) -> String {
    let points = series.iter().flat_map(|series| &series.points);
    let (low, high) = log_range(points.clone().map(|point| point.y));
    let first = points.clone().map(|point| point.x).reduce(f64::min).unwrap_or(0.0);
    let last = points.map(|point| point.x).fold(first, f64::max);
    let plots: Vec<Plot> = series.iter().flat_map(|series| marks(series, low)).collect();
    let layout = caption
        .heading(Layout::auto_from_plots(&plots))
        .with_x_label(plain(x_label))
        .with_x_axis_min(first - 0.5)
        .with_x_axis_max(last + 0.5)
        .with_x_tick_step(whole_step((last - first) / 2.0))
        .with_y_label(plain(caption.measure))
        .with_log_y()
        .with_y_axis_min(low)
        .with_y_axis_max(high)
        .with_tick_format(decimal_ticks())
        .with_legend_box(false);
    kuva::render_to_svg(plots, layout.with_width(720.0).with_height(420.0))
}

fn marks(series: &Series, floor: f64) -> Vec<Plot> {
    let (colour, place) = (colour(series.family), |point: &Point| (point.x, point.y.max(floor)));
    let line = LinePlot::new().with_data(series.points.iter().map(place)).with_color(colour);
    let line = line.with_stroke_width(1.6).with_legend(plain(&series.label));
    let mut marks = vec![if series.dashed { line.with_dashed() } else { line }.into()];
    for (cut, marker, size) in [(false, MarkerShape::Circle, 2.6), (true, MarkerShape::Cross, 4.5)] {
        let points: Vec<_> = series.points.iter().filter(|point| point.cut == cut).map(place).collect();
        if !points.is_empty() {
            marks.push(
                ScatterPlot::new()
                    .with_data(points)
                    .with_color(colour)
                    .with_marker(marker)
                    .with_size(size)
                    .into(),
            );
        }
    }
    marks
}
