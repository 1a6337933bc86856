//! The highest of several lines at a standard normal point (Frazier, Powell & Dayanik, 2009).

use super::normal::loss;

/// `height + slope·z`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub height: f64,
    pub slope: f64,
}

/// How far the expected maximum of `lines` exceeds their maximum at z = 0. It leaves them in any order,
/// with some overwritten.
pub(crate) fn expected_rise(lines: &mut [Line]) -> f64 {
    lines.sort_unstable_by(|a, b| a.slope.total_cmp(&b.slope).then(b.height.total_cmp(&a.height)));
    let crossing = |lower: Line, steeper: Line| (lower.height - steeper.height) / (steeper.slope - lower.slope);
    // `lines[..kept]` is the upper envelope so far, from left to right.
    let mut kept = 0;
    for next in 0..lines.len() {
        let line = lines[next];
        if kept > 0 && lines[kept - 1].slope == line.slope {
            lines[kept - 1].height = lines[kept - 1].height.max(line.height);
            continue;
        }
        while kept > 1 && crossing(lines[kept - 1], line) <= crossing(lines[kept - 2], lines[kept - 1]) {
            kept -= 1;
        }
        lines[kept] = line;
        kept += 1;
    }
    let bend = |pair: &[Line]| (pair[1].slope - pair[0].slope) * loss(crossing(pair[0], pair[1]).abs());
    lines[..kept].windows(2).map(bend).fold(0.0, |sum, bend| sum + bend)
}
