//! What has been released, and so must go on working. A later release may add to this, but never loosens it.
//!
//! Each release has a folder of inputs, and of what that release made of them. Do not regenerate those files: a
//! difference from them is a break for somebody's chart, Role or script. Needs what the chart tests need.

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the chart tests use the rest")]
#[path = "../chart/grants.rs"]
mod grants;
#[allow(dead_code, reason = "the chart tests use the rest")]
#[path = "../chart/helm.rs"]
mod helm;
#[allow(dead_code, reason = "the chart tests use the rest")]
#[path = "../chart/objects.rs"]
mod objects;

mod chart;
mod commands;
mod output;
mod roles;
mod stored;
mod targets;
