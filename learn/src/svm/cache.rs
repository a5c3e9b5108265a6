//! Recently used rows of a kernel matrix, within a fixed amount of memory.

use super::gram::Gram;
use crate::simd::{AlignedVec, padded};

/// The most kernel values that a solver keeps of its whole problem: 64 MiB. The parts that it
/// shrinks to can take as much again.
pub(super) const CAPACITY: usize = 8 << 20;
/// Rows are released only while no more than one in this many is asked for again.
const RELEASES_PER_RETURN: usize = 8;

#[derive(Default)]
pub(super) struct Cache {
    capacity: usize,
    width: usize,
    values: AlignedVec,
    slots: Vec<Slot>,
    places: Vec<Place>,
    /// The slots of released rows, the latest last.
    vacant: Vec<usize>,
    releases: usize,
    returns: usize,
    hand: usize,
    inner: Option<Box<Self>>,
}

struct Slot {
    row: usize,
    used_lately: bool,
}

#[derive(Clone, Copy)]
enum Place {
    Nowhere,
    Released,
    Slot(usize),
}

impl Cache {
    /// Holds `capacity` values, or the two rows of a step if that is more.
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    /// The cache for a part of the problem, which is at most half as wide.
    pub(super) fn inner(&mut self) -> &mut Self {
        self.inner.get_or_insert_with(|| Box::new(Self::new(self.capacity / 2)))
    }

    /// Forgets everything, and prepares for a matrix of `rows` rows.
    pub(super) fn reset(&mut self, rows: usize) {
        self.width = padded(rows);
        self.slots.clear();
        self.vacant.clear();
        self.places.clear();
        self.places.resize(rows, Place::Nowhere);
        (self.releases, self.returns, self.hand) = (0, 0, 0);
    }

    /// Makes sure that `row` is held, without displacing `keep`.
    pub(super) fn load(&mut self, gram: &dyn Gram, row: usize, keep: usize) {
        match self.places[row] {
            Place::Slot(slot) => return self.slots[slot].used_lately = true,
            Place::Released => self.returns += 1,
            Place::Nowhere => {}
        }
        let slot = self.vacant.pop().unwrap_or_else(|| self.make_room(keep));
        self.slots[slot] = Slot { row, used_lately: false };
        self.places[row] = Place::Slot(slot);
        gram.row(row, &mut self.values[slot * self.width..][..self.width]);
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Option<&[f64]> {
        let Place::Slot(slot) = self.places[row] else { return None };
        Some(&self.values[slot * self.width..][..self.width])
    }

    /// Says that `row` will hardly be needed again. The next row then takes memory that the
    /// processor has at hand, and a solver that uses each row once never fills the cache.
    pub(super) fn release(&mut self, row: usize) {
        if let Place::Slot(slot) = self.places[row]
            && !self.slots[slot].used_lately
            && self.returns * RELEASES_PER_RETURN <= self.releases
        {
            self.places[row] = Place::Released;
            self.vacant.push(slot);
            self.releases += 1;
        }
    }

    /// A new slot or, by the clock algorithm, the next that was not used since the hand last passed.
    fn make_room(&mut self, keep: usize) -> usize {
        let most_slots = (self.capacity / self.width).max(2).min(self.places.len());
        if self.slots.is_empty() && self.values.capacity() < most_slots * self.width {
            self.values = AlignedVec::with_capacity(most_slots * self.width);
        }
        if self.slots.len() < most_slots {
            self.slots.push(Slot { row: keep, used_lately: false });
            self.values.grow(self.slots.len() * self.width);
            return self.slots.len() - 1;
        }
        loop {
            self.hand = (self.hand + 1) % self.slots.len();
            let slot = &mut self.slots[self.hand];
            if !std::mem::take(&mut slot.used_lately) && slot.row != keep {
                self.places[slot.row] = Place::Nowhere;
                return self.hand;
            }
        }
    }
}
