//! Turns text (variables, a file, the command line) into settings and targets. Nothing else reads the environment.

mod arguments;
pub mod check;
pub mod command_line;
pub mod document;
mod draft;
pub mod entrypoint;
pub mod environment;
pub mod files;
pub mod flags;
mod kind;
pub mod limits;
pub mod manifest;
pub mod mapping;
pub mod properties;
pub mod references;
pub mod rules;
pub mod scalar;
pub mod settings;
mod short_form;
mod slips;
pub mod sources;
mod suitability;
#[cfg(test)]
mod tests;
pub mod warnings;
pub mod yaml;
