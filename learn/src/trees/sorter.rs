//! Sorts rows by one feature. Many rows take a radix sort, whose time is linear.

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

#[derive(Default)]
pub(super) struct RowSorter {
    sorted: Vec<(f32, u32)>,
    spare: Vec<(f32, u32)>,
    keys: Vec<u64>,
}

impl RowSorter {
    /// Each value with its row, by ascending value and then by row. No value is -0.
    pub(super) fn sort(&mut self, values: impl ExactSizeIterator<Item = f32>) -> &[(f32, u32)] {
        self.sorted.clear();
        if values.len() < DIGITS / 2 {
            self.keys.clear();
            self.keys.extend(values.zip(0..).map(|(x, row)| u64::from(ordinal(x)) << 32 | row));
            self.keys.sort_unstable();
            self.sorted
                .extend(self.keys.iter().map(|&key| (value((key >> 32) as u32), key as u32)));
        } else {
            self.sorted.extend(values.zip(0..));
            self.sort_by_digits();
        }
        &self.sorted
    }

    fn sort_by_digits(&mut self) {
        let digit =
            |value, place: usize| (ordinal(value) >> (place * DIGIT_BITS)) as usize % DIGITS;
        let mut counts = [[0u32; DIGITS]; 3];
        for &(value, _) in &self.sorted {
            for (place, counts) in counts.iter_mut().enumerate() {
                counts[digit(value, place)] += 1;
            }
        }
        self.spare.resize(self.sorted.len(), (0.0, 0));
        for (place, cursors) in counts.iter_mut().enumerate() {
            let mut start = 0;
            for cursor in cursors.iter_mut() {
                start += std::mem::replace(cursor, start);
            }
            let spare = &mut self.spare[..];
            for &(value, row) in &self.sorted {
                let cursor = &mut cursors[digit(value, place)];
                spare[*cursor as usize] = (value, row);
                *cursor += 1;
            }
            std::mem::swap(&mut self.sorted, &mut self.spare);
        }
    }
}

/// An integer that sorts as `value` does.
#[inline(always)]
fn ordinal(value: f32) -> u32 {
    let bits = value.to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}

/// Undoes [`ordinal`].
#[inline(always)]
fn value(ordinal: u32) -> f32 {
    f32::from_bits(ordinal ^ ((!ordinal as i32 >> 31) as u32 | 1 << 31))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sorted_by_value_and_ties_keep_their_order() {
        let (mut rng, mut sorter) = (crate::Seed(3).rng(), RowSorter::default());
        for (rows, levels) in [(0, 1), (90, 7), (900, 1 << 20), (5000, 7), (3000, 1 << 20)] {
            let mut draw = || (rng.below(levels) as f32 - (levels / 2) as f32).powi(3) / 7.0;
            let mut expected: Vec<_> = (0..rows).map(|row| (draw(), row)).collect();
            let sorted = sorter.sort(expected.iter().map(|&(value, _)| value));
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            assert_eq!(sorted, expected);
        }
    }
}
