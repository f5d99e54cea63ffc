//! Tests that drive the real program.

mod classify;
mod evaluate;
mod exchange;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod following;
mod labels;
mod library;
#[cfg(unix)]
mod offline;
mod papers;
mod search;
mod upkeep;
