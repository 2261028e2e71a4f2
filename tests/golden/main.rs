//! Golden tests: each folder holds inputs beside what readygate must make of them. To add a case, add its files.
//!
//! `UPDATE_GOLDEN=1` rewrites the expected Roles and renderings, for a change that is meant. It touches nothing else:
//! any other difference breaks somebody's file, script or applied Role. Needs what the chart tests need.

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

mod commands;
mod compare;
mod files;
mod reports;
mod roles;
mod rules;
mod targets;
mod templates;
