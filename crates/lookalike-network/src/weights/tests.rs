use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tempfile::{TempDir, tempdir};

use super::*;

static CONTENT: [u8; 200_000] = [7; 200_000];

fn with_pin<T>(run: impl FnOnce(&Pin) -> T) -> T {
    let sha256 = download::sha256(&CONTENT);
    run(&Pin { bytes: CONTENT.len() as u64, sha256: &sha256, xxh3: XxHash3_128::oneshot(&CONTENT) })
}

fn fetch(weights: &Weights) -> Result<Vec<u8>> {
    with_pin(|pin| weights.bytes(pin, &|_, _| true)).map(|bytes| bytes.to_vec())
}

type Reply = fn(&mut TcpStream) -> io::Result<()>;

fn send(stream: &mut TcpStream, head: &str, length: usize, body: &[u8]) -> io::Result<()> {
    write!(stream, "HTTP/1.1 {head}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")?;
    stream.write_all(body)
}

const WHOLE: Reply = |stream| send(stream, "200 OK", CONTENT.len(), &CONTENT);

/// A hub on loopback that gives these replies in turn, and then tells the request lines.
fn hub(replies: &[Reply]) -> (Weights, TempDir, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = Some(format!("http://{}/", listener.local_addr().unwrap()));
    let replies = replies.to_vec();
    let server = thread::spawn(move || {
        let answer = |reply: Reply| {
            let mut stream = listener.accept().unwrap().0;
            let lines = BufReader::new(&stream).lines().map(io::Result::unwrap);
            let mut head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            // A client that has seen enough hangs up.
            let _ = reply(&mut stream);
            head.swap_remove(0)
        };
        replies.into_iter().map(answer).collect()
    });
    let home = tempdir().unwrap();
    (Weights { named: None, cache: Some(home.path().join("cache")), endpoint }, home, server)
}

fn cached(weights: &Weights) -> Vec<PathBuf> {
    lookalike_testkit::files_in(weights.cache.as_ref().unwrap())
}

#[test]
fn downloads_once_through_a_redirect_with_progress() {
    let redirect: Reply = |stream| send(stream, "302 Found\r\nLocation: /blob", 0, b"");
    let (weights, _home, server) = hub(&[redirect, WHOLE]);
    let seen = RefCell::new(Vec::new());
    let bytes = with_pin(|pin| {
        weights.bytes(pin, &|done, all| {
            seen.borrow_mut().push((done, all));
            true
        })
    });
    assert_eq!(*bytes.unwrap(), CONTENT);
    let seen = seen.into_inner();
    assert!(seen.len() > 2 && seen.is_sorted());
    assert_eq!((seen[0], seen[seen.len() - 1]), ((0, 200_000), (200_000, 200_000)));
    assert_eq!(server.join().unwrap()[0], format!("GET /{MODEL}/resolve/main/{FILE} HTTP/1.1"));
    assert_eq!(fetch(&Weights { endpoint: None, ..weights }).unwrap(), CONTENT);
}

#[test]
fn a_bad_reply_is_named_and_leaves_nothing_behind() {
    let cases: [(Reply, &str); 4] = [
        (|stream| send(stream, "404 Not Found", 0, b""), "404"),
        (|stream| send(stream, "200 OK", 13, b"Please log in"), "checksum"),
        (|stream| send(stream, "200 OK", CONTENT.len(), &CONTENT[..1000]), "disconnected"),
        (
            |stream| {
                send(stream, "200 OK", 1 << 40, b"")?;
                io::copy(&mut io::repeat(7), stream).map(drop)
            },
            "checksum",
        ),
    ];
    for (reply, cause) in cases {
        let (weights, _home, _) = hub(&[reply]);
        let message = fetch(&weights).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("127.0.0.1"), "{message}");
        assert!(cached(&weights).is_empty());
    }
}

#[test]
fn an_interrupted_download_leaves_nothing_behind() {
    let (weights, _home, _) = hub(&[WHOLE]);
    let outcome = with_pin(|pin| weights.bytes(pin, &|done, _| done == 0));
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert!(cached(&weights).is_empty());
}

#[test]
fn a_stalled_download_gives_up() {
    let (weights, _home, _) = hub(&[|stream| {
        send(stream, "200 OK", CONTENT.len(), &CONTENT[..1000])?;
        stream.read_exact(&mut [0])
    }]);
    let (endpoint, patience) = (weights.endpoint.unwrap(), Duration::from_millis(200));
    let error = with_pin(|pin| download::download(&endpoint, pin, patience, &|_, _| true));
    assert!(error.unwrap_err().to_string().contains("timeout"));
}

#[test]
fn a_password_in_the_endpoint_stays_out_of_the_message() {
    let (mut weights, _home, _) = hub(&[|stream| send(stream, "401 Unauthorized", 0, b"")]);
    weights.endpoint = weights.endpoint.map(|url| url.replace("//", "//user:secret@"));
    assert!(!fetch(&weights).unwrap_err().to_string().contains("secret"));
}

#[test]
fn a_damaged_cache_is_downloaded_again() {
    let (weights, _home, _) = hub(&[WHOLE, WHOLE]);
    fetch(&weights).unwrap();
    fs::write(&cached(&weights)[0], CONTENT.map(|byte| byte + 1)).unwrap();
    assert!(matches!(fetch(&Weights { endpoint: None, ..weights.clone() }), Err(Error::Offline)));
    assert_eq!(fetch(&weights).unwrap(), CONTENT);
    assert_eq!(fs::read(&cached(&weights)[0]).unwrap(), CONTENT);
}

#[test]
fn two_downloads_at_once_leave_one_whole_file() {
    let (weights, _home, _) = hub(&[WHOLE, WHOLE]);
    let overtaken = |done, _| {
        if done == 0 {
            thread::scope(|scope| scope.spawn(|| fetch(&weights).unwrap()).join().unwrap());
        }
        true
    };
    assert_eq!(*with_pin(|pin| weights.bytes(pin, &overtaken)).unwrap(), CONTENT);
    let files = cached(&weights);
    assert_eq!(files.len(), 1);
    assert_eq!(fs::read(&files[0]).unwrap(), CONTENT);
}

#[test]
fn named_weights_are_checked_and_never_replaced_by_a_download() {
    let (weights, home, _) = hub(&[]);
    let named = |path: &Path| fetch(&Weights { named: Some(path.into()), ..weights.clone() });
    let file = home.path().join(FILE);
    assert!(matches!(named(home.path()), Err(Error::Read { path, .. }) if path == file));
    fs::write(&file, "version https://git-lfs.github.com/spec/v1").unwrap();
    assert!(matches!(named(home.path()), Err(Error::WrongFile(_))));
    fs::write(&file, CONTENT).unwrap();
    assert_eq!(named(home.path()).unwrap(), CONTENT);
    assert_eq!(named(&file).unwrap(), CONTENT);
    assert!(!weights.cache.unwrap().exists());
}
