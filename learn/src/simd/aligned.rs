//! Numbers that start on a cache line, so that no vector of them straddles two.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64 / size_of::<f64>();

#[derive(Default)]
pub(crate) struct AlignedVec {
    storage: Vec<f64>,
    start: usize,
}

impl AlignedVec {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let mut storage = Vec::<f64>::with_capacity(capacity + LINE);
        let start = storage.as_ptr().align_offset(64).min(LINE);
        storage.resize(start, 0.0);
        Self { storage, start }
    }

    pub(crate) fn filled(len: usize, value: f64) -> Self {
        let mut this = Self::with_capacity(len);
        this.storage.resize(this.start + len, value);
        this
    }

    pub(crate) fn zeros(len: usize) -> Self {
        Self::filled(len, 0.0)
    }

    /// How long it can grow and stay aligned.
    pub(crate) fn capacity(&self) -> usize {
        self.storage.capacity() - self.start
    }

    /// Appends zeros until it is at least `len` long.
    pub(crate) fn grow(&mut self, len: usize) {
        self.storage.resize(self.storage.len().max(self.start + len), 0.0);
    }
}

impl Deref for AlignedVec {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for AlignedVec {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}
