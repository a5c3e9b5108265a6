//! A picture of one data set.

use bakeoff_shared::data::Dataset;

use crate::chart::{Ink, Palette, Plot, Scale};
use crate::words::{count, number};

/// A larger data set is thinned evenly, each class in proportion.
const MAX_POINTS: usize = 5000;

/// An SVG of the first two features, numeric ones first, with one colour and shape for each class.
/// A single feature is drawn against the row's number.
pub fn plot_dataset(dataset: &Dataset) -> String {
    let mut columns: Vec<usize> = (0..dataset.columns.len()).collect();
    columns.sort_by_key(|&column| dataset.columns[column].categories.is_some());
    let axes = [columns.first(), columns.get(1)];
    let point = |row: usize| {
        axes.map(|axis| axis.map_or((row + 1) as f64, |&column| dataset.features[[row, column]]))
    };

    let rows = dataset.labels.len();
    let mut clouds = vec![Vec::new(); dataset.classes.len()];
    for (row, &label) in dataset.labels.iter().enumerate() {
        clouds[label as usize].push(point(row));
    }
    let stride = rows.div_ceil(MAX_POINTS).max(1);
    let mut title = format!("{}, {}", count(rows, "row"), count(columns.len(), "feature"));
    if stride > 1 {
        title += &format!(" (one row in {stride} drawn)");
    }
    if clouds.len() > Palette::SIZE {
        title += &format!(" ({} of {} classes drawn)", Palette::SIZE, clouds.len());
    }

    let scale = |axis: usize| {
        let name = axes[axis].map_or("row", |&column| &dataset.columns[column].name);
        Scale::linear(name, clouds.iter().flatten().map(|point| point[axis]))
    };
    let mut plot = Plot::new(&title, scale(0), scale(1));
    for (index, (class, cloud)) in
        dataset.classes.iter().zip(&clouds).enumerate().take(Palette::SIZE)
    {
        let drawn = cloud
            .iter()
            .step_by(stride)
            .filter(|point| point.iter().all(|value| value.is_finite()));
        plot.points(
            &format!("{class} ({})", number(cloud.len())),
            Ink::nth(index),
            &drawn.copied().collect::<Vec<_>>(),
        );
    }
    plot.finish().svg()
}
