//! Which sources are one file under several names, and so are not independent evidence.

use std::collections::BTreeMap;

use crate::Plan;

/// Numbers the sources. Two files share a number if a chain of equal contents or equal originals
/// joins them.
pub(super) fn number(plan: &Plan) -> BTreeMap<String, usize> {
    let sources: Vec<&str> = plan.sources().collect();
    // A forest in which each source points at an earlier one of its unit, or at itself.
    let mut parents: Vec<usize> = (0..sources.len()).collect();
    let mut first_with = BTreeMap::new();
    for (at, source) in sources.iter().enumerate() {
        let Some(file) = plan.file(source) else { continue };
        for mark in file.original.iter().cloned().chain([file.info.content.to_string()]) {
            let first = *first_with.entry(mark).or_insert(at);
            let [a, b] = [first, at].map(|source| root(&parents, source));
            parents[a.max(b)] = a.min(b);
        }
    }
    let numbered = sources.iter().enumerate();
    numbered.map(|(at, &source)| (source.to_owned(), root(&parents, at))).collect()
}

fn root(parents: &[usize], mut source: usize) -> usize {
    while parents[source] != source {
        source = parents[source];
    }
    source
}
