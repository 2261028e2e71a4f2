//! One operator is `NAME.yaml`, its test objects in `NAME.tests.yaml` and, for what checks cannot say, `NAME.rs`.

mod apache_flink;
mod argo_cd;
mod argo_rollouts;
mod cert_manager;
mod cloudnative_pg;
mod cluster_api;
mod envoy_gateway;
mod external_secrets;
mod flink_on_k8s;
mod flux;
mod gatekeeper;
mod gateway_api;
mod gke;
mod grafana;
mod istio;
mod kuberay;
mod kyverno;
mod olm_v0;
mod openshift;
mod prometheus;
mod spark;

use super::load::Operator;
use super::parts;

// `OPERATORS`, which build.rs makes from the YAML files.
include!(concat!(env!("OUT_DIR"), "/operators.rs"));
