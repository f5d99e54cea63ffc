//! Which threads encode a picture.

use rayon::prelude::*;

/// Which threads encode a picture. They never change the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// The caller's alone, for one picture among many. A thread that waits in `rayon` takes up
    /// other jobs, and so would hold several pictures at once.
    One,
    /// Those of `rayon`'s current pool.
    Pool,
}

impl Threads {
    /// What `work` makes of each job, in order.
    pub(crate) fn map<Job: Send, T: Send>(
        self,
        jobs: impl Iterator<Item = Job>,
        work: impl Fn(Job) -> T + Send + Sync,
    ) -> Vec<T> {
        match self {
            Self::One => jobs.map(work).collect(),
            Self::Pool => jobs.collect::<Vec<_>>().into_par_iter().map(work).collect(),
        }
    }
}
