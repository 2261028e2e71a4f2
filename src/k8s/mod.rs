//! What Kubernetes itself defines: kinds, names, objects, owners, selectors and JSONPath. Nothing here does I/O.

pub mod builtins;
pub mod event;
pub mod jsonpath;
pub mod kind;
pub mod names;
pub mod object;
pub mod owners;
pub mod pod_labels;
pub mod resource;
pub mod selector;
