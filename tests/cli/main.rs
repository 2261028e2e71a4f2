//! The binary with no cluster.

#[path = "../support/mod.rs"]
mod support;

mod blocking;
mod checks;
mod completion;
mod connections;
mod dns;
mod entrypoint;
mod errors;
mod exec;
mod flags;
mod general_rule;
mod http_options;
mod https;
mod judge;
mod layers;
mod limits;
mod lint;
mod manifests;
mod manual;
mod passwords;
mod pipeline;
mod probes;
mod references;
mod rules;
mod settings;
mod urls;
mod usage;
mod validate;

use support::Gate;

fn validate(targets: &str) -> Gate {
    Gate::command(&["validate"]).env("WAIT_FOR", targets)
}

fn validate_file(content: impl AsRef<[u8]>) -> Gate {
    Gate::command(&["validate"]).env_file("WAIT_FOR_FILE", content)
}
