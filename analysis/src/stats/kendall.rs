//! Kendall's τ-b = (concordant − discordant) / √(pairs untied in x · pairs untied in y), in
//! O(n log n): sort by x, then count the inversions of y (Knight, 1966).

/// A column reduced to its order, so that it is sorted once for all its correlations.
pub(crate) struct Ordinal {
    /// From 1, with equal values sharing a code. A missing value is 0.
    codes: Vec<u32>,
    distinct: usize,
}

impl Ordinal {
    /// NaN stands for a missing value.
    pub(crate) fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<(usize, f64)> = values.into_iter().enumerate().collect();
        let mut codes = vec![0; sorted.len()];
        sorted.retain(|(_, value)| !value.is_nan());
        sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let mut distinct = 0;
        for tied in sorted.chunk_by(|a, b| a.1 == b.1) {
            distinct += 1;
            for &(index, _) in tied {
                codes[index] = distinct as u32;
            }
        }
        Self { codes, distinct }
    }
}

/// Over the places where both have a value. `None` if either is constant there.
pub(crate) fn kendall_tau_b(x: &Ordinal, y: &Ordinal) -> Option<f64> {
    let present = x.codes.iter().zip(&y.codes).filter(|&(&x, &y)| x > 0 && y > 0);
    let mut points: Vec<u64> = present.map(|(&x, &y)| u64::from(x) << 32 | u64::from(y)).collect();
    points.sort_unstable();

    let mut counts = vec![0; y.distinct + 1];
    let mut fenwick = vec![0u32; y.distinct + 1];
    let mut discordant = 0;
    for (seen, &point) in points.iter().enumerate() {
        let code = point as u32 as usize;
        counts[code] += 1;
        let (mut node, mut not_above) = (code, 0);
        while node > 0 {
            not_above += fenwick[node];
            node &= node - 1;
        }
        discordant += seen as u64 - u64::from(not_above);
        node = code;
        while node < fenwick.len() {
            fenwick[node] += 1;
            node += node & node.wrapping_neg();
        }
    }

    let pairs = |count: usize| count as f64 * (count as f64 - 1.0) / 2.0;
    let all = pairs(points.len());
    let tied_x: f64 = points.chunk_by(|a, b| a >> 32 == b >> 32).map(|run| pairs(run.len())).sum();
    let tied_y: f64 = counts.into_iter().map(pairs).sum();
    let tied_both: f64 = points.chunk_by(|a, b| a == b).map(|run| pairs(run.len())).sum();
    let excess = all - tied_x - tied_y + tied_both - 2.0 * discordant as f64;
    (all > tied_x && all > tied_y).then(|| excess / ((all - tied_x) * (all - tied_y)).sqrt())
}
