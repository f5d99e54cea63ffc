//! Jobs that run in the background, and their progress.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use lookalike::{Error, Progress, Result, Unit, lock};
use serde::Serialize;
use utoipa::ToSchema;

use crate::App;

/// How a background job stands.
#[derive(Clone, Default, Serialize, ToSchema)]
pub struct JobState {
    /// What it is doing; null when it is idle.
    stage: Option<String>,
    /// How much of the stage is done.
    done: u64,
    /// How much the stage has to do, where that is known.
    total: Option<u64>,
    /// Whether it counts bytes, not files.
    in_bytes: bool,
    /// What it last had to say.
    note: Option<String>,
    /// Why its last run failed.
    error: Option<String>,
}

/// One kind of job, of which one runs at a time.
#[derive(Default)]
pub struct Activity {
    state: Mutex<JobState>,
    done: AtomicU64,
    running: AtomicBool,
    cancelled: AtomicBool,
}

impl Activity {
    pub fn state(&self) -> JobState {
        JobState { done: self.done.load(Relaxed), ..lock(&self.state).clone() }
    }

    /// Records how a run ended.
    pub fn ended(&self, error: Option<Error>) {
        lock(&self.state).error = error.map(|error| error.with_help());
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl Progress for Activity {
    fn start(&self, stage: &str, total: Option<u64>, unit: Unit) {
        let mut state = lock(&self.state);
        (state.stage, state.total, state.in_bytes, state.error) =
            (Some(stage.into()), total, unit == Unit::Bytes, None);
        self.done.store(0, Relaxed);
    }

    fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }

    fn note(&self, message: &str) {
        lock(&self.state).note = Some(message.into());
    }

    fn rest(&self) {
        let mut state = lock(&self.state);
        *state = JobState { error: state.error.take(), ..JobState::default() };
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

/// The background's own threads, so that a request never waits behind a large picture there.
pub struct Jobs {
    threads: usize,
    running: Mutex<Vec<JoinHandle<()>>>,
}

impl Jobs {
    pub fn new() -> Self {
        Self { threads: rayon::current_num_threads(), running: Mutex::default() }
    }

    pub fn join(&self) {
        let running = std::mem::take(&mut *lock(&self.running));
        running.into_iter().for_each(|thread| drop(thread.join()));
    }
}

impl App {
    /// Indexing, adding a method, finding copies and moving them.
    pub(crate) fn activities(&self) -> [&Activity; 4] {
        [&self.indexing, &self.adding_method, &self.finding_copies, &self.moving]
    }

    /// Starts a job, unless one of its kind is running.
    pub(crate) fn start(
        self: &Arc<Self>,
        kind: fn(&Self) -> &Activity,
        job: fn(&Self) -> Result<()>,
    ) {
        if kind(self).running.swap(true, Relaxed) {
            return;
        }
        *lock(&kind(self).state) =
            JobState { stage: Some("starting".into()), ..JobState::default() };
        let app = self.clone();
        let thread = std::thread::spawn(move || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(app.jobs.threads).build();
            let pool = pool.map_err(|error| Error::invalid(error.to_string(), "try `--threads 1`"));
            let error = pool.and_then(|pool| pool.install(|| job(&app))).err();
            let error = error.map(|error| error.with_help());
            let mut state = lock(&kind(&app).state);
            *state = JobState { error, ..JobState::default() };
            kind(&app).running.store(false, Relaxed);
        });
        let mut running = lock(&self.jobs.running);
        running.retain(|thread| !thread.is_finished());
        running.push(thread);
    }
}
