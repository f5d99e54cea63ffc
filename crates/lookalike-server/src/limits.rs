//! Bounds on work and on uploads, with a quick refusal past them.

use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use lookalike::Input;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::App;
use crate::failure::{Answer, Failure};

/// Requests that may be at work or waiting for a turn.
const ADMITTED: usize = 128;
const LARGEST_UPLOAD: usize = 128 << 20;
/// The bytes of all uploads that are in memory at once.
const UPLOAD_BUDGET: usize = 4 * LARGEST_UPLOAD;
const UPLOAD_TIME: Duration = Duration::from_secs(60);

pub struct Limits {
    admitted: Arc<Semaphore>,
    working: Arc<Semaphore>,
    deciding: Arc<Semaphore>,
    upload_bytes: Arc<Semaphore>,
}

impl Limits {
    pub fn new() -> Self {
        let permits = |count| Arc::new(Semaphore::new(count));
        Self {
            admitted: permits(ADMITTED),
            working: permits(workers()),
            deciding: permits(1),
            upload_bytes: permits(UPLOAD_BUDGET),
        }
    }

    fn admit(&self) -> Answer<OwnedSemaphorePermit> {
        self.admitted.clone().try_acquire_owned().map_err(|_| busy())
    }
}

/// How many requests are worked on at once: one more than the cores, so that a slow picture does
/// not hold up every other request.
pub fn workers() -> usize {
    rayon::current_num_threads() + 1
}

fn busy() -> Failure {
    Failure::new(StatusCode::SERVICE_UNAVAILABLE, "the server is busy")
        .with_help("try again in a second")
}

/// Runs blocking work when its turn comes. If the client leaves first, it never starts.
pub async fn work<T: Send + 'static>(
    app: Arc<App>,
    job: impl FnOnce(&App) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    work_holding(app.limits.admit()?, app, job).await
}

/// As [`work`], for a change to groups or files. Those run one at a time, and wait for each other
/// without taking a worker from other requests.
pub async fn work_alone<T: Send + 'static>(
    app: Arc<App>,
    job: impl FnOnce(&App) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    let admitted = app.limits.admit()?;
    let turn = app.limits.deciding.clone().acquire_owned().await.map_err(|_| busy())?;
    work_holding((admitted, turn), app, job).await
}

async fn work_holding<T: Send + 'static>(
    permits: impl Send + 'static,
    app: Arc<App>,
    job: impl FnOnce(&App) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    let working = app.limits.working.clone().acquire_owned().await.map_err(|_| busy())?;
    let done = tokio::task::spawn_blocking(move || {
        let _permits = (permits, working);
        job(&app)
    });
    done.await
        .map_err(|error| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?
}

/// A picture that is a request's body. It counts against the budget until it is dropped.
pub struct Upload {
    picture: Input,
    _share: OwnedSemaphorePermit,
}

impl Upload {
    pub fn picture(&self) -> &Input {
        &self.picture
    }
}

impl FromRequest<Arc<App>> for Upload {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<App>) -> Answer<Self> {
        let too_large = || {
            let problem = format!("a picture may have at most {} MiB", LARGEST_UPLOAD >> 20);
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, problem)
        };
        let body = request.into_body();
        let length = body.size_hint().upper().unwrap_or(LARGEST_UPLOAD as u64);
        if length > LARGEST_UPLOAD as u64 {
            return Err(too_large());
        }
        let share = app
            .limits
            .upload_bytes
            .clone()
            .try_acquire_many_owned(length as u32)
            .map_err(|_| busy())?;
        let bytes = tokio::time::timeout(UPLOAD_TIME, axum::body::to_bytes(body, LARGEST_UPLOAD))
            .await
            .map_err(|_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the upload took too long"))?
            .map_err(|_| too_large())?;
        Ok(Self { picture: Input::Bytes(bytes[..].into()), _share: share })
    }
}
