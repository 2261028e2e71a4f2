//! The plain types that every stage shares. Nothing here does I/O.

pub mod builtins;
mod canonical;
pub mod check;
pub mod comparison;
pub mod fact;
pub mod feed;
pub mod json;
pub mod jsonpath;
pub mod kind;
pub mod names;
pub mod number;
pub mod object;
pub mod password;
pub mod probe;
pub mod resource;
pub mod rule;
pub mod selector;
mod sharing;
pub mod target;
pub mod text;
pub mod update;
pub mod url;
pub mod verdict;
