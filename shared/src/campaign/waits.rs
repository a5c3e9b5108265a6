//! Warnings of work that grows with the square of a setting, before anyone waits for it.

use bakeoff_learn::Method;

use super::Campaign;
use crate::plan::Cells;
use crate::{Evaluation, NamedModel, Protocol};

/// The values that one task's shuffles may give its model to read: ten seconds of a linear one.
const MOST_SHUFFLED_VALUES: f64 = 2e10;
/// Beyond this many candidates, the proposals of one search take some seconds.
const MOST_TPE_CANDIDATES: usize = 5000;
/// As many times as importance shuffles each column.
const SHUFFLES: f64 = 5.0;

impl Campaign {
    pub(super) fn long_waits(&self) -> Vec<String> {
        let searches = self.models.iter().filter_map(|model| long_search(model));
        self.long_importance().into_iter().chain(searches).collect()
    }

    /// Names the worst source alone.
    fn long_importance(&self) -> Option<String> {
        let values = |evaluation: &Evaluation, (rows, columns): (usize, usize)| {
            let tested = match evaluation.protocol {
                Protocol::Kfold => rows as f64,
                _ => evaluation
                    .test_points
                    .map_or(evaluation.test_fraction * rows as f64, |n| n as f64),
            };
            SHUFFLES * tested * (columns as f64).powi(2)
        };
        let shapes = self.plan.blocks().flat_map(|block| {
            shapes(&block.cells)
                .into_iter()
                .map(|shape| (values(&block.evaluation, shape), shape.1, &block.source))
        });
        let (values, columns, source) = shapes.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (self.evaluation().importance && values > MOST_SHUFFLED_VALUES).then(|| {
            format!(
                "importance will be slow on `{source}`: for its {columns} columns, every model \
                 predicts the test rows {} times; leave importance out, or drop some columns",
                SHUFFLES * columns as f64
            )
        })
    }
}

/// Rows and columns: those of a file, or of the corners of a sweep.
fn shapes(cells: &Cells) -> Vec<(usize, usize)> {
    match cells {
        Cells::File(file) => vec![(file.info.rows, file.info.columns)],
        Cells::Generated(grid) => {
            grid.corners().map(|cell| (cell.points, cell.dimensions + cell.irrelevant)).collect()
        }
    }
}

fn long_search(model: &NamedModel) -> Option<String> {
    let (name, search) = (&model.name, &model.pipeline.search);
    (search.method == Method::Tpe && search.candidates > MOST_TPE_CANDIDATES).then(|| {
        format!(
            "`{name}` will be slow: `tpe` weighs each of its {} candidates against all before it, \
             on one thread; try fewer, or `method = \"random\"`",
            search.candidates
        )
    })
}
