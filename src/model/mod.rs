//! The plain types that the stages share.

mod canonical;
pub mod check;
pub mod criteria;
pub mod custom;
pub mod evidence;
pub mod fact;
mod key;
pub mod output;
pub mod probe;
pub mod target;
pub mod update;
pub mod verdict;
