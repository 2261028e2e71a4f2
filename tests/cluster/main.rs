//! The binary against a real kube-apiserver. No controllers run there, so each test writes the statuses itself.

#[path = "../support/mod.rs"]
mod support;

mod action;
mod capacity;
mod catalogue;
mod checks;
mod controllers;
mod credentials;
mod custom_kinds;
mod deletion;
mod diagnosis;
mod discovery;
mod github;
mod gitops;
mod jobs;
mod kubectl_wait;
mod large;
mod leftovers;
mod manifests;
mod operators;
mod other_kinds;
mod ourselves;
mod output;
mod owners;
mod pods;
mod recipes;
mod rules;
mod secrets;
mod selection;
mod services;
mod settling;
mod stuck;
mod summary;
mod thresholds;
mod values;
mod versions;
mod wait_for_forms;
mod waiting;
mod webhooks;
mod workloads;
