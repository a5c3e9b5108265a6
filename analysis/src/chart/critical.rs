//! The critical-difference diagram (Demšar, 2006): models along an axis of mean rank, with a bar
//! joining each group that cannot be told apart. Pairwise tests can join two models and not the one
//! between them, so a bar has a dot for each member, and is thin where it passes another model.

use super::canvas::{Anchor, Canvas, Chart, RULE, TEXT, name_width, shorten};
use super::{Ink, Scale, WIDTH};

const AXIS: f64 = 74.0;

/// Long names widen the diagram, so that its axis keeps this length.
const MIN_AXIS: f64 = 240.0;

/// `models` are in order of mean rank; each group has places among them, in order.
pub(crate) fn critical_difference(
    title: &str,
    models: &[(&str, f64, Ink)],
    groups: &[Vec<usize>],
) -> Chart {
    let left = 24.0 + name_width(models.iter().map(|model| model.0));
    let width = WIDTH.max(2.0 * left + MIN_AXIS).round();
    let mut canvas = Canvas::of_width(title, width);
    let (Some(first), Some(last)) = (models.first(), models.last()) else {
        return canvas.finish(AXIS);
    };
    let scale = Scale::exact("Mean rank (1 is best)", [first.1 - 0.1, last.1 + 0.1]);
    let right = width - left;
    let place = |share: f64| left + share * (right - left);

    canvas.text([width / 2.0, AXIS - 34.0], Anchor::Middle, &scale.label);
    canvas.stroke([[left, AXIS], [right, AXIS]], RULE, 1.0);
    for (share, text) in scale.ticks() {
        canvas.stroke([[place(share), AXIS - 6.0], [place(share), AXIS]], RULE, 1.0);
        canvas.text([place(share), AXIS - 15.0], Anchor::Middle, &text);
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
        canvas.stroke([[x, AXIS], [x, y], [end, y]], ink.colour, 1.5);
        canvas.markers([[x, AXIS]], ink, 3.0, 1.0);
        canvas.text([end + gap, y], anchor, &shorten(name));
    }
    for (index, members) in groups.iter().enumerate() {
        let y = AXIS + 16.0 + 10.0 * index as f64;
        let at = |member: usize| [place(scale.share(models[member].1)), y];
        let names: Vec<&str> = members.iter().map(|&member| models[member].0).collect();
        canvas.titled(&names.join(", "), |canvas| {
            for ends in members.windows(2) {
                let width = if ends[1] == ends[0] + 1 { 4.0 } else { 1.0 };
                canvas.stroke([at(ends[0]), at(ends[1])], TEXT, width);
            }
            canvas.markers(members.iter().map(|&member| at(member)), Ink::TEXT, 3.5, 1.0);
        });
    }
    canvas.finish(first_name + 24.0 * on_left as f64)
}
