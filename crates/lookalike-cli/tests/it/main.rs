//! Tests that drive the real program.

mod classify;
mod evaluate;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod following;
mod labels;
mod library;
#[cfg(unix)]
mod offline;
mod search;
mod upkeep;
