//! Reads files, JSON and YAML, each within a limit on memory. No error from here quotes what was read.

pub mod files;
pub mod json;
pub mod mapping;
mod value;
pub mod yaml;

pub use value::{Skip, too_large};
