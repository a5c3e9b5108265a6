//! The critical-difference diagram (Demšar, 2006): models along an axis of mean rank, with a bar
//! joining each group that cannot be told apart.

use super::svg::{Anchor, RULE, Svg, TEXT, name_width, polyline, shorten};
use super::{Ink, Scale, WIDTH};

const AXIS: f64 = 74.0;

/// `models` are in order of mean rank; each group is its lowest and its highest mean rank.
pub(crate) fn critical_difference(
    title: &str,
    models: &[(&str, f64, Ink)],
    groups: &[[f64; 2]],
) -> String {
    let mut svg = Svg::new(title);
    let (Some(first), Some(last)) = (models.first(), models.last()) else {
        return svg.finish(AXIS);
    };
    let scale = Scale::exact("Mean rank (1 is best)", [first.1 - 0.1, last.1 + 0.1]);
    let left = 24.0 + name_width(models.iter().map(|model| model.0));
    let right = WIDTH - left;
    let place = |share: f64| left + share * (right - left);

    svg.text([WIDTH / 2.0, AXIS - 34.0], Anchor::Middle, &scale.label);
    svg.stroke(&polyline([[left, AXIS], [right, AXIS]]), RULE, 1.0);
    for (share, text) in scale.ticks() {
        svg.stroke(&polyline([[place(share), AXIS - 6.0], [place(share), AXIS]]), RULE, 1.0);
        svg.text([place(share), AXIS - 15.0], Anchor::Middle, &text);
    }

    let (first_name, on_left) =
        (AXIS + 32.0 + 10.0 * groups.len() as f64, models.len().div_ceil(2));
    for (index, &(name, rank, ink)) in models.iter().enumerate() {
        let (line, end, gap, anchor) = if index < on_left {
            (index, left - 8.0, -4.0, Anchor::End)
        } else {
            (models.len() - 1 - index, right + 8.0, 4.0, Anchor::Start)
        };
        let (x, y) = (place(scale.share(rank)), first_name + 24.0 * line as f64);
        svg.stroke(&polyline([[x, AXIS], [x, y], [end, y]]), ink.colour, 1.5);
        svg.markers([[x, AXIS]], ink, 3.0, 1.0);
        svg.text([end + gap, y], anchor, &shorten(name));
    }
    for (index, ends) in groups.iter().enumerate() {
        let ([from, to], y) =
            (ends.map(|rank| place(scale.share(rank))), AXIS + 16.0 + 10.0 * index as f64);
        svg.stroke(&polyline([[from - 2.0, y], [to + 2.0, y]]), TEXT, 4.0);
    }
    svg.finish(first_name + 24.0 * on_left as f64)
}
