//! Reads a URL target. Its references are expanded for each try, into a [`Request`].

mod connection;
mod dialect;
mod disguise;
mod expand;
mod libpq;
mod parameters;
mod protocol;
mod request;
mod secrets;
mod security;
mod statement;
mod template;
#[cfg(test)]
mod tests;

pub use connection::Connection;
pub use dialect::{is_connection_string, join_keywords};
pub use expand::Place;
pub use libpq::{Binding, Demands, Session};
pub use protocol::is_tls;
pub use request::{Request, Values};
pub use secrets::Secrets;
pub use security::{Mode, Security};

use crate::model::probe::{Header, Options, Probe, Protocol, Scheme, Template, TlsOptions};
use crate::model::{check::Check, criteria::Criteria};
use crate::net::url::Parts;
use crate::text::quote;
use crate::text::secrets::{HIDDEN, harmless_start, mask_query};
use anyhow::{Context, Result, bail, ensure};
use template::MARK;

impl Probe {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut url, quoted) = (Template::parse(text)?, quote(text));
        url.text = dialect::as_url(&url.text)?;
        // This is what becomes of a whole line that is given as one argument.
        ensure!(!url.text.contains(" -"), "{quoted} is one argument: give each word as its own");
        let parts = Parts::of(&url.text).filter(|parts| !parts.scheme.contains(['/', '?']));
        let Some(parts) = parts else {
            let rest = url.text.strip_prefix(MARK).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
            ensure!(rest.is_some(), "{quoted} is not a URL: start it with a scheme, such as tcp:// or https://");
            return Ok(Probe { shown: mask_query(text), url, scheme: None, options: Options::default() });
        };
        // Kubernetes expands these only in a container's own env and args, and only from variables before them.
        ensure!(!parts.authority.contains("$("), "{quoted} has $(NAME), which was not expanded: write ${{NAME}}");
        let scheme =
            (!parts.scheme.contains(MARK)).then(|| Scheme::parse(parts.scheme, Some(parts), &quoted)).transpose()?;
        let mut shown = show(&url, parts, scheme);
        if let Some(scheme) = scheme {
            let first = Request::check_written(scheme, parts, &quoted)?;
            if first.may_hold_a_stray_password() {
                shown = if url.references.is_empty() { first.to_string() } else { harmless_start(text) };
            }
        }
        Ok(Probe { url, shown, scheme, options: Options::default() })
    }

    /// Refuses keys and checks that do not go together, or with this URL.
    pub fn check_suits(&self, criteria: &Criteria) -> Result<()> {
        let is_for_urls =
            |check: &Check| matches!(check, Check::Ready | Check::JsonPath { .. }) || check.is_only_for_urls();
        ensure!(
            criteria.all_checks().all(is_for_urls),
            "a url takes only the checks ready and jsonpath=, status=, body=, header=, query= and alive"
        );
        for check in criteria.all_checks() {
            if let Check::Query(text) = check {
                statement::check(text)?;
            }
        }
        let TlsOptions { ca_file, cert_file, key_file, insecure } = &self.options.tls;
        ensure!(!insecure || ca_file.is_none(), "insecure verifies nothing, so it takes no caFile");
        ensure!(key_file.is_none() || cert_file.is_some(), "keyFile needs certFile");
        self.scheme.map_or(Ok(()), |scheme| scheme.check_suits(&self.options, criteria))
    }

    /// Whether a try might need the system's roots, which take a while to read.
    pub fn may_verify_tls(&self, variables: &Values) -> bool {
        let has_parameters = self.url.text.contains('?') || variables.keys().any(libpq::is_variable);
        let by_scheme = |scheme: Scheme| is_tls(scheme.name) || scheme.has_parameters() && has_parameters;
        self.scheme.is_none_or(by_scheme) || self.options.follow_redirects || self.options.tls.is_set()
    }

    /// The variables that it takes if they are set, though it does not name them.
    pub fn implied_variables(&self) -> impl Iterator<Item = &'static str> {
        let may_be_postgres = self.scheme.is_none_or(|scheme| scheme.protocol == Protocol::Postgres);
        libpq::VARIABLES.into_iter().filter(move |_| may_be_postgres).map(|(variable, _)| variable)
    }

    /// The host, if it was written out.
    pub fn host(&self) -> Option<&str> {
        Parts::of(&self.url.text)?.authority.split(':').next().filter(|host| !host.contains(MARK))
    }
}

/// As it was written, less the fragment and any credentials. Those stay if their secret is only a reference.
fn show(url: &Template, parts: Parts, scheme: Option<Scheme>) -> String {
    let Parts { user_info, authority, rest, .. } = parts;
    let is_referenced = |info: &&str| info.split_once(':').map_or(*info, |(_, password)| password) == MARK.to_string();
    let credentials = user_info.filter(is_referenced).map(|info| format!("{info}@")).unwrap_or_default();
    let address = format!("{credentials}{authority}{}", rest.split('#').next().unwrap_or_default());
    let address = url.written(&address, url.text.len() - rest.len() - authority.len() - credentials.len());
    let scheme = scheme.map_or_else(|| url.written(parts.scheme, 0), |scheme| scheme.name.to_owned());
    format!("{scheme}://{}", mask_query(&address))
}

impl Header {
    /// No error repeats any of `text`, which may be all value.
    pub fn parse(text: &str) -> Result<Self> {
        let (name, value) = text.split_once(':').context("write a header as 'NAME: VALUE', in quotes")?;
        let (name, value) = (name.trim(), value.trim());
        if http::HeaderName::try_from(name).is_err() {
            bail!("a header's name is letters, digits and dashes: write 'NAME: VALUE', in quotes");
        }
        ensure!(!value.is_empty(), "the header {name} is empty: write 'NAME: VALUE', in quotes");
        let value = Template::parse(value)?;
        // The value shows only if it is no more than a reference.
        let shown = match value.text.strip_suffix(MARK) {
            Some("" | "Bearer " | "Basic ") => value.written(&value.text, 0),
            _ => HIDDEN.into(),
        };
        Ok(Header { name: name.to_owned(), value, shown: format!("{name}: {shown}") })
    }
}
