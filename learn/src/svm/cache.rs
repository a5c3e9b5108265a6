//! Recently used rows of a kernel matrix, within a fixed amount of memory.

use super::kernel::Gram;
use crate::simd::padded;

/// The most kernel values that one solver, or one candidate of a search, keeps: 64 MiB.
pub(super) const CAPACITY: usize = 8 << 20;

pub(super) struct Cache {
    capacity: usize,
    width: usize,
    values: Vec<f64>,
    slots: Vec<Slot>,
    slot_of_row: Vec<Option<usize>>,
    hand: usize,
}

struct Slot {
    row: usize,
    used_lately: bool,
}

impl Cache {
    /// Holds `capacity` values, or the two rows of a step if that is more.
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, width: 0, values: vec![], slots: vec![], slot_of_row: vec![], hand: 0 }
    }

    /// Forgets everything, and prepares for a matrix of `rows` rows.
    pub(super) fn reset(&mut self, rows: usize) {
        self.width = padded(rows);
        self.values.clear();
        self.values.reserve_exact(self.most_slots().min(rows) * self.width);
        self.slots.clear();
        self.slot_of_row.clear();
        self.slot_of_row.resize(rows, None);
        self.hand = 0;
    }

    /// Makes sure that `row` is held, without displacing `keep`.
    pub(super) fn load(&mut self, gram: &impl Gram, row: usize, keep: usize) {
        if let Some(slot) = self.slot_of_row[row] {
            self.slots[slot].used_lately = true;
            return;
        }
        let newcomer = Slot { row, used_lately: false };
        let slot = if self.slots.len() < self.most_slots() {
            self.slots.push(newcomer);
            self.values.resize(self.slots.len() * self.width, 0.0);
            self.slots.len() - 1
        } else {
            let slot = self.least_needed(keep);
            self.slot_of_row[std::mem::replace(&mut self.slots[slot], newcomer).row] = None;
            slot
        };
        self.slot_of_row[row] = Some(slot);
        gram.row(row, &mut self.values[slot * self.width..][..self.width]);
    }

    pub(super) fn get(&self, row: usize) -> &[f64] {
        let slot = self.slot_of_row[row].expect("a row is loaded before it is read");
        &self.values[slot * self.width..][..self.width]
    }

    fn most_slots(&self) -> usize {
        (self.capacity / self.width).max(2)
    }

    /// The clock algorithm: the next slot that has not been used since the hand last passed.
    fn least_needed(&mut self, keep: usize) -> usize {
        loop {
            self.hand = (self.hand + 1) % self.slots.len();
            let slot = &mut self.slots[self.hand];
            if !std::mem::take(&mut slot.used_lately) && slot.row != keep {
                return self.hand;
            }
        }
    }
}
