//! Buffers that are used again, by whichever thread needs one next.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use crate::crew::lock;

/// It holds as many as have ever been in use at once.
#[derive(Default)]
pub(super) struct Pool<T>(Arc<Mutex<Vec<T>>>);

/// A buffer, as its last user left it. It goes back to its pool when dropped.
pub(super) struct Pooled<T: Default> {
    buffer: T,
    pool: Pool<T>,
}

impl<T: Default> Pool<T> {
    pub(super) fn take(&self) -> Pooled<T> {
        let buffer = lock(&self.0).pop().unwrap_or_default();
        Pooled { buffer, pool: Self(self.0.clone()) }
    }
}

impl<T: Default> Drop for Pooled<T> {
    fn drop(&mut self) {
        let buffer = std::mem::take(&mut self.buffer);
        lock(&self.pool.0).push(buffer);
    }
}

impl<T: Default> Deref for Pooled<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.buffer
    }
}

impl<T: Default> DerefMut for Pooled<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.buffer
    }
}
