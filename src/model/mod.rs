//! The plain types that the stages share.

mod canonical;
pub mod check;
pub mod criteria;
pub mod evidence;
pub mod fact;
pub mod output;
pub mod probe;
pub mod target;
pub mod update;
pub mod verdict;
