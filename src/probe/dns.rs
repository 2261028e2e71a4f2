//! `dns://`: holds when the name resolves, to enough addresses.

use super::{CONNECT_TIMEOUT, attempt::Attempt};
use crate::model::verdict::Verdict;
use crate::net::dns;
use anyhow::Result;
use std::collections::BTreeSet;
use std::net::SocketAddr;

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let addresses = dns::resolve_afresh(attempt.url.host.clone(), CONNECT_TIMEOUT).await?;
    let (v4, v6): (BTreeSet<SocketAddr>, BTreeSet<SocketAddr>) = addresses.into_iter().partition(SocketAddr::is_ipv4);
    // In a dual-stack cluster, each Pod has an address of each family.
    let found = v4.len().max(v6.len());
    let reason = format!("resolves to {found} address{}", if found == 1 { "" } else { "es" });
    Ok(match attempt.options.min_addresses.unwrap_or(1) {
        needed if found < needed => Verdict::pending(format!("{reason}, {needed} needed")),
        _ => Verdict::ready(reason),
    })
}
