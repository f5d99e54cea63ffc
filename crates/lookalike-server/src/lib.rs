//! The web page and the HTTP API of lookalike. `docs/http.md` describes both.

mod activity;
mod failure;
mod guard;
mod limits;
mod page;
mod review;
mod routes;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::serve::ListenerExt;
use lookalike::{Error, Index, Progress, Result, Update};

use activity::{Activity, Jobs};
use limits::Limits;
use review::Review;

/// How long open requests may go on after a stop is asked for.
const GRACE: Duration = Duration::from_secs(2);

/// What to serve, and where.
#[derive(Clone, Debug)]
pub struct Options {
    /// The address or name to listen on.
    pub host: String,
    /// The port; 0 picks a free one.
    pub port: u16,
    /// What to index in the background. Its folders are also where copies are looked for.
    pub update: Update,
    /// Where copies are moved to.
    pub holding: PathBuf,
}

/// A server that is listening, and not yet answering.
pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

/// What every request can reach.
struct App {
    index: Index,
    options: Options,
    address: SocketAddr,
    token: String,
    limits: Limits,
    jobs: Jobs,
    indexing: Activity,
    /// How many of its updates had something to report.
    reports: AtomicU64,
    adding_method: Activity,
    finding_copies: Activity,
    moving: Activity,
    review: Review,
}

impl Server {
    /// Starts to listen, and makes the token.
    pub fn bind(index: Index, options: Options) -> Result<Self> {
        let Options { host, port, .. } = &options;
        let refused = |error| {
            let problem = format!("cannot listen on {host}, port {port}: {error}");
            Error::invalid(problem, "name another `--port`; 0 picks a free one")
        };
        let listener = TcpListener::bind((host.as_str(), *port)).map_err(refused)?;
        listener.set_nonblocking(true).map_err(refused)?;
        let app = App {
            address: listener.local_addr().map_err(refused)?,
            token: guard::new_token()?,
            limits: Limits::new(),
            jobs: Jobs::new(),
            indexing: Activity::default(),
            reports: AtomicU64::new(0),
            adding_method: Activity::default(),
            finding_copies: Activity::default(),
            moving: Activity::default(),
            review: Review::default(),
            index: index.with_thumbnails_ahead(),
            options,
        };
        Ok(Self { listener, app: Arc::new(app) })
    }

    /// The base address.
    pub fn url(&self) -> String {
        let mut address = self.app.address;
        if address.ip().is_unspecified() {
            address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}")
    }

    /// What requests must carry as `Authorization: Bearer TOKEN`.
    pub fn token(&self) -> &str {
        &self.app.token
    }

    /// The address that also logs a browser in. A browser never sends the part after `#`.
    pub fn link(&self) -> String {
        format!("{}/#token={}", self.url(), self.token())
    }

    /// Whether only this computer can connect.
    pub fn is_private(&self) -> bool {
        self.app.address.ip().is_loopback()
    }

    /// Indexes and answers until `until` is cancelled. Finished indexing is kept.
    pub fn run(self, until: &dyn Progress) -> Result<()> {
        let Self { listener, app } = self;
        let failed = |error| Error::invalid(format!("cannot serve: {error}"), "try again");
        // A spare thread would start without the tables and buffers that the others have kept.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(limits::workers())
            .enable_all()
            .build()
            .map_err(failed)?;
        app.start(
            |app| &app.indexing,
            |app| {
                app.index.watch(&app.options.update, &app.indexing, |report| {
                    app.indexing.ended(report.err());
                    app.reports.fetch_add(1, Relaxed);
                    Ok(())
                })
            },
        );
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
            let server = axum::serve(listener, routes::router(&app))
                .with_graceful_shutdown(async { drop(stopped.await) });
            let server = tokio::spawn(server.into_future());
            while !until.cancelled() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            app.activities().into_iter().for_each(Activity::cancel);
            drop(stop);
            let _ = tokio::time::timeout(GRACE, server).await;
            Ok(())
        });
        // This waits for work that has begun, such as the present batch of a move.
        drop(runtime);
        app.jobs.join();
        served.map_err(failed)
    }
}
