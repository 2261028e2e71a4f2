//! Which proxy leads to the API server. It follows golang.org/x/net/http/httpproxy, which kubectl uses.

use crate::config::environment::Environment;
use crate::net::{proxy::SCHEMES, url::Url};
use anyhow::Result;
use ipnet::IpNet;
use std::net::IpAddr;

/// The kubeconfig's `proxy-url`, else the usual variables, which never apply to a server on loopback.
pub fn find(proxy_url: Option<&str>, server: &Url, environment: &Environment) -> Result<Option<Url>> {
    if let Some(url) = proxy_url {
        return Url::parse(url, &SCHEMES).map(Some);
    }
    let variable = if server.scheme == "https" { &environment.https_proxy } else { &environment.http_proxy };
    let mut exemptions = environment.no_proxy.iter().flat_map(|list| list.split(','));
    match variable {
        None => Ok(None),
        Some(_) if server.is_loopback() || exemptions.any(|entry| exempts(entry, server)) => Ok(None),
        Some(url) if url.contains("://") => Url::parse(url, &SCHEMES).map(Some),
        Some(address) => Url::parse(&format!("http://{address}"), &SCHEMES).map(Some),
    }
}

/// Whether one entry of `NO_PROXY` matches `server`.
fn exempts(entry: &str, server: &Url) -> bool {
    let (entry, host) = (entry.trim().to_lowercase(), server.host.to_lowercase());
    let ip = |text: &str| text.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    let address = ip(&host);
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    // What follows the last colon of a bare IPv6 address is no port.
    let with_port = entry.rsplit_once(':').filter(|_| ip(&entry).is_none());
    let (name, port) = with_port.unwrap_or((&entry, ""));
    if !port.is_empty() && port != server.port.to_string() {
        return false;
    }
    if address.is_some() {
        return ip(name.trim_matches(['[', ']'])) == address;
    }
    match name.strip_prefix("*.").or(name.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (server, matching, other) in [
            ("10.1.2.3:6443", "* 10.1.2.3 10.1.2.3:6443 10.0.0.0/8", "10.1.2.3:443 10.1.2.30 .2.3 2.3 11.0.0.0/8"),
            ("[fd00::1]:6443", "fd00::1 fd00:0::1 [fd00::1]:6443 fd00::/8", "fd00::2 [fd00::1]:1 10.0.0.0/8"),
            (
                "Api.corp.example",
                "corp.example .CORP.example *.corp.example:443 api.corp.example",
                "orp.example :443 .",
            ),
            ("corp.example:6443", "corp.example:6443", ".corp.example *.corp.example corp.example:443"),
        ] {
            let server = Url::parse(&format!("https://{server}"), &["https"]).unwrap();
            matching.split(' ').for_each(|entry| assert!(exempts(entry, &server), "{entry} for {server}"));
            other.split(' ').for_each(|entry| assert!(!exempts(entry, &server), "{entry} for {server}"));
        }
    }
}
