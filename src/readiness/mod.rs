//! From an object to a judgement. No I/O and no clock.

mod builtin;
pub mod bystander;
mod catalogue;
pub mod check;
mod clock;
pub mod compare;
mod comparison;
mod criteria;
pub mod custom;
pub mod endpoints;
pub mod evaluate;
mod general;
pub mod gitops;
pub mod own_pod;
mod own_rule;
pub mod pod;
pub mod pod_set;
pub mod reduce;
pub mod rules;
pub mod settling;
mod sharing;
pub mod syntax;
#[cfg(test)]
mod tests;
pub mod trouble;
mod workloads;

pub use builtin::is_ready_on_existence;
pub use catalogue::patterns as catalogued_kinds;
pub use criteria::{Case, FAILED_AND_CONTROLLED};
pub use general::is_bad_news;
pub use own_rule::why_still_there;
pub use sharing::shared;
