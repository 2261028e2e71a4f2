//! All talk with the API server. It only ever reads.

pub mod api;
mod auth;
pub mod client;
pub mod config;
pub mod descent;
pub mod discovery;
pub mod error;
pub mod inquiry;
pub mod logs;
pub mod reader;
pub mod watcher;
