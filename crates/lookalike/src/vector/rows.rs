//! Vectors in rows, in memory or mapped from files.

use std::ops::Deref;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use memmap2::Mmap;

use super::{Layout, RowSet, Vector};

/// What is kept about a row beside its vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// [`ContentHash::key`](crate::ContentHash::key). Of equally good rows, the lower key is first.
    pub key: u64,
    /// The word at which the vector starts.
    pub start: u64,
}

enum Store<T> {
    Owned(Vec<T>),
    Mapped(Mmap),
}

impl<T: Pod> Deref for Store<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(items) => items,
            Self::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

/// One descriptor's vectors, a row for each picture.
pub struct Rows {
    layout: Layout,
    stride: Option<usize>,
    words: Store<u32>,
    slots: Store<Slot>,
}

impl Rows {
    /// Lays out vectors, each with the key that breaks its ties.
    pub fn new<W: AsRef<[u32]>>(layout: Layout, rows: impl IntoIterator<Item = (u64, W)>) -> Self {
        let (mut words, mut slots) = (Vec::new(), Vec::new());
        for (key, vector) in rows {
            slots.push(Slot { key, start: words.len() as u64 });
            words.extend_from_slice(vector.as_ref());
        }
        let (words, slots) = (Store::Owned(words), Store::Owned(slots));
        Self { stride: layout.stride(), layout, words, slots }
    }

    pub(crate) fn mapped(layout: Layout, words: Mmap, slots: Mmap) -> Self {
        let (words, slots) = (Store::Mapped(words), Store::Mapped(slots));
        Self { stride: layout.stride(), layout, words, slots }
    }

    /// The parts of each vector.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many rows there are, live or not.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// Every vector, end to end. Where the layout has a stride, row `n` starts at `n` times that.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// One vector's words.
    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        if let Some(stride) = self.stride {
            return &self.words[row as usize * stride..][..stride];
        }
        let rest = self.words.get(self.slots[row as usize].start as usize..).unwrap_or_default();
        &rest[..self.layout.words_in(rest)]
    }

    /// The key that breaks a row's ties.
    #[inline]
    pub fn key(&self, row: u32) -> u64 {
        self.slots[row as usize].key
    }
}

impl AsRef<[u32]> for Vector {
    fn as_ref(&self) -> &[u32] {
        self.words()
    }
}

/// What a search runs over: a column of rows for each member of a method, and which rows count.
#[derive(Clone)]
pub struct Table {
    /// The vectors. A picture has the same row in every column.
    pub columns: Vec<Arc<Rows>>,
    /// The rows that may be found. Each is in every column.
    pub live: Arc<RowSet>,
}

impl Table {
    /// A table in which every row is live. The columns are of one length, and there is at least one.
    pub fn new(columns: Vec<Arc<Rows>>) -> Self {
        let live = Arc::new((0..columns[0].count() as u32).collect());
        Self { columns, live }
    }

    /// The same table with only some of its rows live.
    pub fn filtered(&self, rows: &RowSet) -> Self {
        Self { columns: self.columns.clone(), live: Arc::new(self.live.intersection(rows)) }
    }

    /// One more than the last row that can be live.
    pub fn end(&self) -> u32 {
        self.columns.iter().map(|rows| rows.count() as u32).min().unwrap_or(0)
    }

    /// The key that breaks a row's ties.
    #[inline]
    pub fn key(&self, row: u32) -> u64 {
        self.columns[0].key(row)
    }

    /// A row's vectors, one a column, as [`Method::describe`](crate::Method::describe) gives them.
    pub fn description(&self, row: u32) -> Vec<Vector> {
        self.columns.iter().map(|rows| rows.row(row).into()).collect()
    }
}
