//! Finds the classes that costs and class weights name. A user may spell them as the reader would
//! accept them in a file; what is stored and sent to workers has their exact names.

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_data::find_class;
use bakeoff_learn::{ClassWeights, CostTable, PipelineSpec, Setting, Value};

use crate::plan::Block;
use crate::spec::{Located, Place};
use crate::{SkippedFile, SpecError};

/// The names of the classes of each sweep and file.
pub(super) struct SourceClasses {
    pub(super) by_source: BTreeMap<String, Vec<String>>,
    /// Whether a file that could not be read may have others.
    is_partial: bool,
}

/// A class, and perhaps what it is taken for.
type Key<'a> = (&'a str, Option<&'a str>);

impl SourceClasses {
    pub(super) fn of<'a>(blocks: impl Iterator<Item = &'a Block>) -> Self {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for block in blocks {
            let (known, own) =
                (sources.entry(block.source.clone()).or_default(), block.cells.classes());
            if own.len() > known.len() {
                *known = own;
            }
        }
        Self { by_source: sources, is_partial: false }
    }

    pub(super) fn lacking(self, skipped: &[SkippedFile]) -> Self {
        Self { is_partial: !skipped.is_empty(), ..self }
    }

    pub(super) fn exact_costs(&self, table: &CostTable) -> Result<CostTable, Located> {
        let entries: Vec<_> =
            table.entries().map(|(class, other, cost)| ((class, other), cost)).collect();
        if let Some(at) =
            entries.iter().position(|(_, cost)| !(0.0..=CostTable::LIMIT).contains(cost))
        {
            let ((class, _), cost) = entries[at];
            return Err((Place::Cost(at), SpecError::BadCost { class: class.to_owned(), cost }));
        }
        let place = |at: Option<usize>| at.map_or(Place::Key("cost"), Place::Cost);
        let exact = self.exact("cost", &entries).map_err(|(at, error)| (place(at), error))?;
        Ok(exact.into_iter().fold(CostTable::new(), |table, (key, cost)| match key {
            (class, None) => table.wrong(class, cost),
            (class, Some(predicted)) => table.mistaken(class, predicted, cost),
        }))
    }

    pub(super) fn respell_class_weights(
        &self,
        pipeline: &mut PipelineSpec,
    ) -> Result<(), SpecError> {
        let has_tables = !pipeline.class_weight_tables().is_empty();
        let values = match pipeline.settings.get_mut(ClassWeights::PARAMETER).filter(|_| has_tables)
        {
            Some(Setting::Fixed(value)) => std::slice::from_mut(value),
            Some(Setting::Choice(values)) => values,
            _ => return Ok(()),
        };
        for value in values {
            let Some(table) = ClassWeights::in_value(value) else { continue };
            let entries: Vec<_> =
                table.iter().map(|(class, weight)| ((class, None), weight)).collect();
            let exact =
                self.exact(ClassWeights::PARAMETER, &entries).map_err(|(_, error)| error)?;
            let exact = exact.into_iter().map(|((class, _), weight)| (class, weight));
            *value = Value::from(ClassWeights::from_iter(exact));
        }
        Ok(())
    }

    /// Every entry must suit some source, and every source some entry. An error comes with the place
    /// of the entry that is at fault, if one is.
    fn exact<'a>(
        &'a self,
        option: &'static str,
        entries: &[(Key<'a>, f64)],
    ) -> Result<BTreeMap<Key<'a>, f64>, (Option<usize>, SpecError)> {
        let (mut exact, mut served) = (BTreeMap::new(), BTreeSet::new());
        let mut spellings = BTreeMap::new();
        // Where two files spell a class differently, a printed campaign names it once for each.
        let named: BTreeSet<_> =
            entries.iter().flat_map(|&((a, b), _)| [Some(a), b]).flatten().collect();
        let is_anothers = |name: &str, own: &str| {
            name != own
                && named.contains(own)
                && self.by_source.values().flatten().any(|it| it == name)
        };
        for (at, &((class, predicted), number)) in entries.iter().enumerate() {
            let (mut is_used, mut unknown) = (false, class);
            for (source, classes) in &self.by_source {
                let find = |name| {
                    let own = classes[find_class(classes, name)?].as_str();
                    (!is_anothers(name, own)).then_some(own)
                };
                let Some(own) = find(class) else { continue };
                let key = match predicted.map(|name| find(name).ok_or(name)).transpose() {
                    Ok(predicted) => (own, predicted),
                    Err(name) => {
                        unknown = name;
                        continue;
                    }
                };
                let is_respelt = *spellings.entry(own).or_insert(class) != class;
                if is_respelt || exact.insert(key, (at, number)).is_some_and(|old| old.0 != at) {
                    let class = key.1.filter(|_| !is_respelt).unwrap_or(own).to_owned();
                    return Err((Some(at), SpecError::ClassNamedTwice { option, class }));
                }
                served.insert(source);
                is_used = true;
            }
            if !is_used && self.is_partial {
                // It is kept, so that the other files' tasks are the same once that one is mended.
                exact.insert((class, predicted), (at, number));
            } else if !is_used {
                let known: BTreeSet<_> = self.by_source.values().flatten().cloned().collect();
                let (name, known) = (unknown.to_owned(), known.into_iter().collect());
                return Err((Some(at), SpecError::UnknownClass { option, name, known }));
            }
        }
        if let Some((source, known)) =
            self.by_source.iter().find(|(source, _)| !served.contains(source))
        {
            let (source, known) = (source.clone(), known.clone());
            return Err((None, SpecError::NoClassNamed { option, source, known }));
        }
        Ok(exact.into_iter().map(|(key, (_, number))| (key, number)).collect())
    }
}
