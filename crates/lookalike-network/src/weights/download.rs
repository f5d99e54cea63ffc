//! The one request that lookalike ever makes.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use super::{FILE, MODEL, Pin, Watcher};
use crate::{Error, Result};

/// How long a server may stay silent.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// The whole download may take this long: 3 kB/s.
const DEADLINE: Duration = Duration::from_secs(3600);

/// Fetches the pinned file into memory, through the proxy that the environment names.
pub fn download(
    endpoint: &str,
    pin: &Pin,
    patience: Duration,
    progress: &Watcher,
) -> Result<Vec<u8>> {
    let failed = |reason: String| {
        // Only the host is shown, since the address may hold a password.
        let host = endpoint.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_owned));
        Error::Download { host: host.unwrap_or_else(|| "HF_ENDPOINT".into()), reason }
    };
    let url = format!("{}/{MODEL}/resolve/main/{FILE}", endpoint.trim_end_matches('/'));
    let response = agent(patience).get(&url).call().map_err(|error| failed(error.to_string()))?;

    // One byte past the pinned size is enough to fail the checksum.
    let mut body = response.into_body().into_reader().take(pin.bytes + 1);
    let mut bytes = Vec::with_capacity(pin.bytes as usize);
    loop {
        if !progress(pin.bytes.min(bytes.len() as u64), pin.bytes) {
            return Err(Error::Cancelled);
        }
        let piece = body.by_ref().take(1 << 16).read_to_end(&mut bytes);
        if piece.map_err(|error| failed(error.to_string()))? == 0 {
            break;
        }
    }
    if sha256(&bytes) != pin.sha256 {
        return Err(failed("the file that it sent has the wrong SHA-256 checksum".into()));
    }
    Ok(bytes)
}

fn agent(patience: Duration) -> ureq::Agent {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum keys, which a public file can do without"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("lookalike/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(patience))
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_global(Some(DEADLINE))
        .build()
        .new_agent()
}

pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
