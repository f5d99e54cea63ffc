//! What a thread keeps from one file to the next. Building tables and faulting in fresh pages
//! would take longer than reading a small JPEG does.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::thread::LocalKey;

use crate::Result;

/// The tables last used, newest first.
pub(crate) struct Recent<T>(RefCell<Vec<Rc<T>>>);

impl<T> Recent<T> {
    const CAPACITY: usize = 12;

    pub(crate) const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    pub(crate) fn find_or_build(
        &self,
        matches: impl Fn(&T) -> bool,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<Rc<T>> {
        let mut tables = self.0.borrow_mut();
        let table = match tables.iter().position(|table| matches(table)) {
            Some(at) => tables.remove(at),
            None => Rc::new(build()?),
        };
        tables.truncate(Self::CAPACITY - 1);
        tables.insert(0, table.clone());
        Ok(table)
    }
}

/// Where a thread's idle buffers of one kind wait.
pub(crate) type Pool<T> = RefCell<Vec<Vec<T>>>;

/// A buffer that goes back to its pool when dropped.
pub(crate) struct Buffer<T: 'static> {
    items: Vec<T>,
    length: usize,
    pool: &'static LocalKey<Pool<T>>,
}

impl<T: Copy + Default> Buffer<T> {
    /// A buffer that may hold anything from an earlier file.
    pub(crate) fn stale(pool: &'static LocalKey<Pool<T>>, length: usize) -> Self {
        let idle = pool.with_borrow_mut(Vec::pop).filter(|items| items.len() >= length);
        Self { items: idle.unwrap_or_else(|| vec![T::default(); length]), length, pool }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        /// One huge picture must not cost its memory for the rest of the run.
        const MOST_BYTES_KEPT: usize = 16 << 20;
        if size_of_val(self.items.as_slice()) <= MOST_BYTES_KEPT {
            // This fails only while the thread ends.
            let _ =
                self.pool.try_with(|pool| pool.borrow_mut().push(std::mem::take(&mut self.items)));
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[..self.length]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.length]
    }
}
