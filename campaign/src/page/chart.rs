//! Line charts over running time, with a line for each campaign. Points lie in a box of 100 by 100.

use serde::Serialize;

use super::{count, duration};
use crate::run::Sample;

/// Throughput is averaged over at least this share of a campaign, since one slow case can fill a sample.
const LEAST_SPAN: f64 = 0.025;

type Line = Vec<(f64, f64)>;

#[derive(Serialize)]
pub(super) struct Chart {
    title: &'static str,
    /// The `points` of SVG polylines.
    lines: Vec<String>,
    /// From the top down.
    levels: [String; 3],
    times: [String; 3],
}

pub(super) fn charts(timelines: &[&[Sample]]) -> Vec<Chart> {
    if timelines.iter().all(|timeline| timeline.is_empty()) {
        return Vec::new();
    }
    let lines =
        |line: fn(&[Sample]) -> Line| timelines.iter().map(|timeline| line(timeline)).collect::<Vec<_>>();
    vec![
        Chart::new("Findings over time", &lines(findings)),
        Chart::new("Cases per second", &lines(throughput)),
    ]
}

fn findings(timeline: &[Sample]) -> Line {
    let mut line = vec![(0.0, 0.0)];
    for sample in timeline {
        line.extend([(sample.seconds, line[line.len() - 1].1), (sample.seconds, sample.findings as f64)]);
    }
    line
}

fn throughput(timeline: &[Sample]) -> Line {
    let end = timeline.last().map_or(0.0, |last| last.seconds);
    let (mut line, mut seconds, mut generated) = (Vec::new(), 0.0, 0);
    for sample in timeline {
        let span = sample.seconds - seconds;
        if span > end * LEAST_SPAN || (sample.seconds == end && span > 0.0) {
            let rate = sample.generated.saturating_sub(generated) as f64 / span;
            line.extend([(seconds, rate), (sample.seconds, rate)]);
            (seconds, generated) = (sample.seconds, sample.generated);
        }
    }
    line
}

impl Chart {
    fn new(title: &'static str, lines: &[Line]) -> Self {
        let points = || lines.iter().flatten();
        let end = points().map(|point| point.0).fold(0.1, f64::max);
        let top = round_up(points().map(|point| point.1).fold(0.0, f64::max));
        let place = |(x, y): &(f64, f64)| format!("{:.2},{:.2}", 100.0 * x / end, 100.0 - 100.0 * y / top);
        Self {
            title,
            lines: lines.iter().map(|line| line.iter().map(place).collect::<Vec<_>>().join(" ")).collect(),
            levels: [top, top / 2.0, 0.0].map(|level| count(level as u64)),
            times: [0.0, end / 2.0, end].map(duration),
        }
    }
}

/// The first of 2, 4, 6, 8, 10, 20, 40, ... that is not below `value`, so that half of it is whole.
fn round_up(value: f64) -> f64 {
    let step = 2.0 * 10f64.powf(value.max(1.0).log10().floor());
    (value / step).ceil().max(1.0) * step
}
