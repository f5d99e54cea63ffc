//! Curves, bars and the confusion matrix. A series is coloured by the style sheet's `s0` to `s9`.

use std::collections::BTreeMap;

use super::html::escaped;
use crate::evaluate::{Measure, Retrieval};

/// The most classes in a plot. Of more, the weakest are drawn.
const MOST_CLASSES: usize = 120;
/// The frame of a curve, inside a picture of 520 by 360.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 505.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 315.0;

/// One row of the comparison in a plot.
pub(super) struct Series<'a> {
    /// Already escaped.
    pub title: String,
    pub retrieval: &'a Retrieval,
}

pub(super) fn legend(series: &[Series]) -> String {
    let entries = series.iter().enumerate();
    let entries = entries.map(|(at, one)| format!("<li><i class=\"s{at}\"></i>{}", one.title));
    format!("<ul class=\"legend\">{}</ul>", entries.collect::<String>())
}

pub(super) fn precision_recall(series: &[Series]) -> String {
    let ticks = (0..=10).step_by(2).map(|at| (at, format!("{:.1}", at as f64 / 10.0)));
    curves(series, |r| &r.precision_at_recall, ticks, ["recall", "interpolated precision"])
}

pub(super) fn precision_at(series: &[Series]) -> String {
    let last = series[0].retrieval.precision_at.len();
    let step = last.div_ceil(10);
    let ticks = (1..=last).filter(|k| *k == 1 || k % step == 0).map(|k| (k - 1, k.to_string()));
    curves(series, |r| &r.precision_at, ticks, ["hits (k)", "precision at k"])
}

/// Evenly spaced points from 0 to 1 high. A tick is a point's place and its label.
fn curves(
    series: &[Series],
    points: fn(&Retrieval) -> &[f64],
    ticks: impl Iterator<Item = (usize, String)>,
    [across, up]: [&str; 2],
) -> String {
    let steps = points(series[0].retrieval).len().max(2) - 1;
    let x = |at: usize| LEFT + (RIGHT - LEFT) * at as f64 / steps as f64;
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value;
    let mut svg =
        format!("<svg viewBox=\"0 0 520 360\" role=\"img\" aria-label=\"{up} by {across}\">");
    for value in [0.0, 0.2, 0.4, 0.6, 0.8, 1.0] {
        let y = y(value);
        svg += &format!(
            "<path class=\"grid\" d=\"M{LEFT} {y:.1}H{RIGHT}\"/>\
             <text x=\"44\" y=\"{y:.1}\" dy=\"4\" text-anchor=\"end\">{value:.1}</text>"
        );
    }
    for (x, label) in ticks.map(|(at, label)| (x(at), label)) {
        svg += &format!(
            "<path class=\"grid\" d=\"M{x:.1} {TOP}V{BOTTOM}\"/>\
             <text x=\"{x:.1}\" y=\"332\" text-anchor=\"middle\">{label}</text>"
        );
    }
    for (at, Series { title, retrieval }) in series.iter().enumerate() {
        let line = points(retrieval).iter().enumerate();
        let line: String =
            line.map(|(at, &value)| format!("{:.1},{:.1} ", x(at), y(value))).collect();
        svg += &format!(
            "<polyline class=\"s{at}\" points=\"{line}\"><title>{title}</title></polyline>"
        );
    }
    svg + &format!(
        "<text x=\"278\" y=\"353\" text-anchor=\"middle\">{across}</text>\
         <text transform=\"translate(12 164) rotate(-90)\" text-anchor=\"middle\">{up}</text></svg>"
    )
}

/// A bar for each class and series, with its interval as a whisker.
pub(super) fn class_bars(series: &[Series]) -> String {
    let (classes, note) = weakest(series[0].retrieval, Measure::Precision);
    let mut html = note + "<div class=\"bars\">";
    for name in classes {
        html += &format!("<div><span title=\"{0}\">{0}</span><div>", escaped(name));
        for (at, Series { title, retrieval }) in series.iter().enumerate() {
            let precision = retrieval.per_class[name].measures[Measure::Precision];
            let (value, low, high) = (precision.value, precision.low, precision.high);
            let [end, from, to] = [value, low, high].map(|share| 200.0 * share);
            html += &format!(
                "<svg viewBox=\"0 0 232 12\"><title>{title}: {value:.3} ({low:.3} to {high:.3})</title>\
                 <rect class=\"track\" width=\"200\" height=\"10\" y=\"1\"/>\
                 <rect class=\"s{at}\" width=\"{end:.1}\" height=\"10\" y=\"1\"/>\
                 <path class=\"whisker\" d=\"M{from:.1} 6H{to:.1}\"/>\
                 <text x=\"205\" y=\"10\">{value:.2}</text></svg>"
            );
        }
        html += "</div></div>\n";
    }
    html + "</div>"
}

pub(super) fn confusion(retrieval: &Retrieval) -> String {
    let (rows, note) = weakest(retrieval, Measure::NearestNeighbor);
    let mut columns: BTreeMap<&str, usize> = rows.iter().copied().zip(0..).collect();
    let found = rows.iter().flat_map(|&name| retrieval.per_class[name].confusion.keys());
    for name in found {
        let next = columns.len();
        if next < 2 * MOST_CLASSES {
            columns.entry(name).or_insert(next);
        }
    }
    let side = if columns.len() <= 20 { 32 } else { 17 };
    let longest = columns.keys().map(|name| shortened(name).chars().count()).max().unwrap_or(0);
    let (margin, half) = (7 * longest + 14, side / 2);
    let (width, height) = (margin + side * columns.len() + 1, margin + side * rows.len() + 1);
    let mut svg = format!("<svg class=\"confusion\" width=\"{width}\" height=\"{height}\">");
    for (name, column) in &columns {
        let (x, y, name) =
            (margin + side * column + half + 4, margin - 6, escaped(&shortened(name)));
        svg += &format!("<text transform=\"translate({x} {y}) rotate(-90)\">{name}</text>");
    }
    for (row, &name) in rows.iter().enumerate() {
        let (class, y, label) =
            (&retrieval.per_class[name], margin + side * row, escaped(&shortened(name)));
        let (baseline, length) = (y + half + 4, side * columns.len());
        svg += &format!(
            "<text x=\"{}\" y=\"{baseline}\" text-anchor=\"end\">{label}</text>\
             <rect class=\"frame\" x=\"{margin}\" y=\"{y}\" width=\"{length}\" height=\"{side}\"/>",
            margin - 6
        );
        for (found, &count) in &class.confusion {
            let Some(x) = columns.get(found.as_str()).map(|column| margin + side * column) else {
                continue;
            };
            let strength = 0.08 + 0.7 * (count as f64 / class.queries as f64).sqrt();
            svg += &format!(
                "<g><title>{} as {}: {count} of {}</title><rect class=\"{}\" x=\"{x}\" y=\"{y}\" \
                 width=\"{side}\" height=\"{side}\" opacity=\"{strength:.2}\"/>\
                 <text class=\"count\" x=\"{}\" y=\"{baseline}\">{count}</text></g>",
                escaped(name),
                escaped(found),
                class.queries,
                if found == name { "s0" } else { "s3" },
                x + half,
            );
        }
    }
    format!(
        "<h3>Confusion matrix</h3><p class=\"quiet\">A row is the query's class, and a column its \
         nearest neighbour's.</p>{note}<div class=\"scroll\">{svg}</svg></div>\n"
    )
}

/// The classes to draw, by name, and a note if those are not all.
fn weakest(retrieval: &Retrieval, by: Measure) -> (Vec<&str>, String) {
    let mut classes: Vec<_> = retrieval.per_class.iter().collect();
    classes.sort_by(|a, b| a.1.measures[by].value.total_cmp(&b.1.measures[by].value));
    let mut names: Vec<_> =
        classes.iter().take(MOST_CLASSES).map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    let note =
        format!("<p class=\"quiet\">The weakest {MOST_CLASSES} of {} classes.</p>", classes.len());
    (names, if classes.len() > MOST_CLASSES { note } else { String::new() })
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(24) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None if name.is_empty() => "(none)".into(),
        None => name.into(),
    }
}
