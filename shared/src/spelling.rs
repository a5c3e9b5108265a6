//! What to tell someone who has mistyped a name.

/// Offers the nearest of `known`, or else all of them.
pub(crate) fn suggestion(name: &str, known: &[&str]) -> String {
    match nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name: String = name.trim().to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| strsim::jaro_winkler(&name, &candidate.to_lowercase());
    let scored = known.iter().rev().map(|&candidate| (candidate, likeness(candidate)));
    let (best, likeness) = scored.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (likeness > 0.75).then_some(best)
}
