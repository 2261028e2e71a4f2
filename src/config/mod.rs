//! The way in: from the command line, the variables and the files that they name, to settings and targets.
//!
//! A target's [`keys`] are one set of derived structs, filled by clap from a short form or by serde from a mapping.
//! `target` checks that they go together, and [`load`] adds up all the places where targets are written.

mod arguments;
pub mod command_line;
pub mod connection;
mod document;
mod entrypoint;
pub mod environment;
mod help;
mod item;
pub mod keys;
mod kind;
mod limits;
mod load;
mod manifest;
pub mod properties;
pub mod references;
mod rules;
mod scalar;
pub mod settings;
mod short_form;
mod skip;
mod suitability;
mod target;
#[cfg(test)]
mod tests;
pub mod variables;
pub mod warnings;

pub use document::parse_targets;
pub use load::{Configuration, Exec, Files, NoTargets, load, load_rules};
