//! Reads `[cost]`.

use bakeoff_learn::CostTable;

use super::error::Result;
use super::outline::Outline;
use super::syntax::Field;
use crate::spec::Place;

pub(super) fn read(field: &Field, Outline { spec, spans, .. }: &mut Outline) -> Result<()> {
    let example = "write it as in `cost = { yes = 10 }`, or under a line [cost]";
    let classes = field.table().map_err(|problem| problem.fix(example))?.fields();
    let mut table = CostTable::new();
    for class in &classes {
        match class.table() {
            Ok(predictions) => {
                for predicted in predictions.fields() {
                    table = table.mistaken(class.key, predicted.key, predicted.number()?);
                }
            }
            Err(_) if class.is_list() => {
                let by_name = "name each prediction, as in `severe = { mild = 5, healthy = 20 }`";
                return Err(class.must_be("a number or a table").fix(by_name));
            }
            Err(_) => table = table.wrong(class.key, class.number()?),
        }
    }
    for (at, (class, predicted, _)) in table.entries().enumerate() {
        let Some(row) = classes.iter().find(|field| field.key == class) else { continue };
        let cell = predicted.and_then(|predicted| row.table().ok()?.get(predicted));
        spans.insert(Place::Cost(at), row.key_span.start..cell.as_ref().unwrap_or(row).span().end);
    }
    spans.insert(Place::Key("cost"), field.key_span.clone());
    spec.costs = Some(table);
    Ok(())
}
