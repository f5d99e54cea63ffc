//! Histograms.

/// How often each byte occurs.
pub(super) struct Tally([[u32; 256]; 8]);

impl Tally {
    pub fn new() -> Self {
        Self([[0; 256]; 8])
    }

    /// Neighbours are often equal, so they go to different tables and do not wait for each other.
    pub fn add(&mut self, codes: &[u8]) {
        let (whole, rest) = codes.as_chunks::<8>();
        for codes in whole {
            self.0.iter_mut().zip(codes).for_each(|(table, &code)| table[usize::from(code)] += 1);
        }
        rest.iter().for_each(|&code| self.0[0][usize::from(code)] += 1);
    }

    /// The share of all bytes that falls in each bin. A byte's bin may be past the last.
    pub fn shares(&self, bins: usize, bin_of: impl Fn(u8) -> usize) -> Vec<f32> {
        let mut counts = vec![0; bins + 1];
        for code in 0..=255 {
            let count: u64 = self.0.iter().map(|table| u64::from(table[usize::from(code)])).sum();
            counts[bin_of(code).min(bins)] += count;
        }
        let total = counts.iter().sum();
        counts[..bins].iter().map(|&count| share(count, total)).collect()
    }
}

/// The share of `indices` that has each value below `bins`.
pub(super) fn histogram(indices: &[u16], bins: usize) -> Vec<f32> {
    let mut counts = vec![0u32; bins];
    indices.iter().for_each(|&index| counts[usize::from(index)] += 1);
    counts.into_iter().map(|count| share(count.into(), indices.len() as u64)).collect()
}

/// 0 where there was nothing to count.
pub(super) fn share(count: u64, total: u64) -> f32 {
    (count as f64 / total.max(1) as f64) as f32
}
