//! kubectl's flags for the way to the cluster. As in kubectl, the last one counts, and an empty one is none.

use super::scalar::parse;
use clap::{Args, ValueHint};
use std::time::Duration;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The cluster, as in kubectl")]
pub struct Connection {
    /// The kubeconfig to use, in place of KUBECONFIG
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, overrides_with = "kubeconfig")]
    pub kubeconfig: Option<String>,
    /// The kubeconfig's context to use
    #[arg(long, visible_alias = "kube-context", value_name = "NAME", overrides_with = "context")]
    pub context: Option<String>,
    /// The kubeconfig's cluster to use
    #[arg(long, value_name = "NAME", overrides_with = "cluster")]
    pub cluster: Option<String>,
    /// The kubeconfig's user to use
    #[arg(long, value_name = "NAME", overrides_with = "user")]
    pub user: Option<String>,
    /// The API server
    #[arg(short, long, value_name = "URL", overrides_with = "server")]
    pub server: Option<String>,
    /// A bearer token
    #[arg(long, overrides_with = "token")]
    pub token: Option<String>,
    /// The authority that signed the server's certificate
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, overrides_with = "certificate_authority")]
    pub certificate_authority: Option<String>,
    /// Do not verify the server's certificate
    #[arg(long, overrides_with = "insecure_skip_tls_verify")]
    pub insecure_skip_tls_verify: bool,
    /// The user to impersonate
    #[arg(long = "as", value_name = "USER", overrides_with = "as_user")]
    pub as_user: Option<String>,
    /// A group to impersonate. It can be repeated
    #[arg(long, value_name = "GROUP")]
    pub as_group: Vec<String>,
    /// How long the server may take to answer one request, which is then tried again
    #[arg(long, value_name = "DURATION", value_parser = parse::<Duration>, overrides_with = "request_timeout")]
    pub request_timeout: Option<Duration>,
}

impl Connection {
    pub fn drop_empty_values(&mut self) {
        let Connection { kubeconfig, context, cluster, user, server, token, certificate_authority, as_user, .. } = self;
        for value in [kubeconfig, context, cluster, user, server, token, certificate_authority, as_user] {
            value.take_if(|value| value.is_empty());
        }
        self.request_timeout.take_if(|timeout| timeout.is_zero());
    }
}
