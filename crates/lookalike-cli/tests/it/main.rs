//! Tests that drive the real program.

mod classify;
mod duplicates;
mod evaluate;
mod exchange;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod following;
mod labels;
mod library;
mod models;
#[cfg(unix)]
mod moves;
#[cfg(unix)]
mod offline;
mod papers;
mod photos;
mod search;
mod upkeep;
