//! Tests that drive the real program.

#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod following;
mod library;
#[cfg(unix)]
mod offline;
mod search;
mod upkeep;
