//! Progress bars on a terminal, and Ctrl-C.

use std::io::Write;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use lookalike::{Progress, Unit};

use crate::text::printable;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// One bar on stderr, shown only if that is a terminal.
pub struct Bars {
    bar: ProgressBar,
    catch_interrupts: Once,
}

impl Bars {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length();
        bar.finish_and_clear();
        Self { bar, catch_interrupts: Once::new() }
    }

    /// Ends the stage, so that other text may be written.
    pub fn clear(&self) {
        if !self.bar.is_finished() {
            self.bar.finish_and_clear();
        }
    }
}

impl Progress for Bars {
    fn start(&self, stage: &str, total: Option<u64>, unit: Unit) {
        let template = match (total, unit) {
            (_, Unit::Bytes) => {
                "{msg} {wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left"
            }
            (Some(_), Unit::Items) => {
                "{msg} {wide_bar} {human_pos}/{human_len}, {rate}/s, {eta} left"
            }
            (None, Unit::Items) => "{msg} {spinner} {human_pos}, {rate}/s",
        };
        let rate = |state: &ProgressState, to: &mut dyn std::fmt::Write| {
            let _ = write!(to, "{:.0}", state.per_sec());
        };
        let style = ProgressStyle::with_template(template).expect("a fixed template");
        self.bar.set_style(style.with_key("rate", rate));
        self.bar.set_length(total.unwrap_or(0));
        self.bar.set_message(printable(stage));
        self.bar.reset();
    }

    fn advance(&self, steps: u64) {
        self.bar.inc(steps);
    }

    fn rest(&self) {
        self.clear();
    }

    fn note(&self, message: &str) {
        self.bar.suspend(|| drop(writeln!(std::io::stderr(), "{}", printable(message))));
    }

    /// Ctrl-C is caught only once a job asks, so that it ends any other at once, as does a second.
    fn cancelled(&self) -> bool {
        self.catch_interrupts.call_once(|| {
            let _ = ctrlc::set_handler(|| {
                if INTERRUPTED.swap(true, Ordering::Relaxed) {
                    std::process::exit(130);
                }
            });
        });
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
