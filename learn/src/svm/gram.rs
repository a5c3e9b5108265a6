//! Kernel matrices: computed from the points, from sums that many kernels share, or stored whole.

use std::sync::OnceLock;

use super::kernel::{Kernel, STRETCH, SumRow};
use crate::examples::pick;
use crate::simd::{Panels, Points, padded};

/// The kernel matrix of some points.
pub(super) trait Gram {
    /// The matrix of the points at `positions`.
    fn subset(&self, positions: &[usize]) -> Box<dyn Gram + '_>;

    fn diagonal(&self, position: usize) -> f64;

    /// `out` is padded, and its padding is left finite.
    fn row(&self, position: usize, out: &mut [f64]);

    /// Every padded row, if they lie in memory already.
    fn stored(&self) -> Option<&[f64]> {
        None
    }
}

/// A kernel matrix computed from the points on demand.
pub(super) struct Computed {
    kernel: Kernel,
    points: Points,
    panels: Panels,
}

impl Computed {
    pub(super) fn new(kernel: Kernel, points: Points) -> Self {
        Self { kernel, panels: Panels::new(points.view()), points }
    }
}

impl Gram for Computed {
    fn subset(&self, positions: &[usize]) -> Box<dyn Gram + '_> {
        Box::new(Self::new(self.kernel, Points::select(self.points.view(), positions)))
    }

    fn diagonal(&self, position: usize) -> f64 {
        self.kernel.diagonal(self.points.get(position))
    }

    fn row(&self, position: usize, out: &mut [f64]) {
        let (point, mut sums) = (self.points.get(position), [0.0; STRETCH]);
        for (at, out) in out.chunks_mut(STRETCH).enumerate() {
            let sums = &mut sums[..out.len()];
            self.kernel.sums(point, &self.panels, at * STRETCH, sums);
            self.kernel.of_sums(sums, out);
        }
    }
}

/// The sums of every two points, which serve every kernel of one kind. A row is computed when it
/// is first read.
pub(super) struct Sums {
    source: Computed,
    rows: Vec<OnceLock<SumRow>>,
}

impl Sums {
    pub(super) fn new(kind: Kernel, points: Points) -> Self {
        let rows = (0..points.view().nrows()).map(|_| OnceLock::new()).collect();
        Self { source: Computed::new(kind, points), rows }
    }

    fn row(&self, position: usize) -> &SumRow {
        self.rows[position].get_or_init(|| {
            let Computed { kernel, points, panels } = &self.source;
            SumRow::new(*kernel, points.get(position), panels, 0, padded(self.rows.len()))
        })
    }
}

/// A kernel matrix made from shared sums.
pub(super) struct Shared<'a> {
    kernel: Kernel,
    sums: &'a Sums,
    part: Part,
}

impl<'a> Shared<'a> {
    pub(super) fn new(kernel: Kernel, sums: &'a Sums) -> Self {
        Self { kernel, sums, part: Part(None) }
    }
}

impl Gram for Shared<'_> {
    fn subset(&self, positions: &[usize]) -> Box<dyn Gram + '_> {
        Box::new(Self { part: self.part.subset(positions), ..*self })
    }

    fn diagonal(&self, position: usize) -> f64 {
        self.kernel.diagonal(self.sums.source.points.get(self.part.point(position)))
    }

    fn row(&self, position: usize, out: &mut [f64]) {
        let whole = self.sums.row(self.part.point(position));
        let Some(points) = &self.part.0 else { return self.kernel.of_row(whole, out) };
        let mut sums = [0.0; STRETCH];
        for (points, out) in points.chunks(STRETCH).zip(out.chunks_mut(STRETCH)) {
            gather(&whole.sums, points, &mut sums);
            self.kernel.of_sums(&sums[..out.len()], out);
        }
    }
}

/// A Gaussian kernel matrix that is held whole.
pub(super) struct Stored<'a> {
    matrix: &'a [f64],
    width: usize,
    part: Part,
}

impl<'a> Stored<'a> {
    /// `matrix` has a padded row for each of the `points`.
    pub(super) fn new(matrix: &'a [f64], points: usize) -> Self {
        Self { matrix, width: padded(points), part: Part(None) }
    }

    #[inline]
    pub(super) fn whole_row(&self, position: usize) -> &[f64] {
        &self.matrix[self.part.point(position) * self.width..][..self.width]
    }
}

impl Gram for Stored<'_> {
    fn subset(&self, positions: &[usize]) -> Box<dyn Gram + '_> {
        Box::new(Self { part: self.part.subset(positions), ..*self })
    }

    fn diagonal(&self, _: usize) -> f64 {
        1.0
    }

    fn row(&self, position: usize, out: &mut [f64]) {
        match &self.part.0 {
            Some(points) => gather(self.whole_row(position), points, out),
            None => out.copy_from_slice(self.whole_row(position)),
        }
    }

    fn stored(&self) -> Option<&[f64]> {
        self.part.0.is_none().then_some(self.matrix)
    }
}

/// Some of the points of a larger matrix, or with `None` all of them.
struct Part(Option<Vec<usize>>);

impl Part {
    fn point(&self, position: usize) -> usize {
        self.0.as_ref().map_or(position, |points| points[position])
    }

    fn subset(&self, positions: &[usize]) -> Self {
        Self(Some(self.0.as_ref().map_or_else(|| positions.to_vec(), |all| pick(all, positions))))
    }
}

pub(super) fn gather(values: &[f64], places: &[usize], out: &mut [f64]) {
    for (out, &place) in out.iter_mut().zip(places) {
        *out = values[place];
    }
}
