//! Puts values in the place of references. A value stays text: it cannot reach into another part of the URL.

use super::request::{Request, Values};
use super::secrets::Secrets;
use super::template::{MARK, fill};
use crate::model::probe::{Probe, Reference, Scheme};
use crate::{net::url::Parts, text::secrets::HIDDEN};
use anyhow::{Context, Result, ensure};
use http::{HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::net::Ipv6Addr;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ESCAPED_IN_A_PATH: &AsciiSet = &ESCAPED.remove(b'/');

/// Where a reference stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It is the URL, or the URL up to a path.
    Whole,
    Scheme,
    Credentials,
    Host,
    Port,
    Path,
    Query,
    Header,
}

impl Probe {
    pub fn references(&self) -> impl Iterator<Item = (&Reference, Place)> {
        let in_headers = self.options.headers.iter().flat_map(|header| &header.value.references);
        let in_url = self.url.placed().map(|(at, reference)| (reference, self.place_of(at)));
        in_url.chain(in_headers.map(|reference| (reference, Place::Header)))
    }

    fn place_of(&self, at: usize) -> Place {
        let text = &self.url.text;
        match Parts::of(text).filter(|parts| !parts.scheme.contains(['/', '?'])) {
            None if at == 0 => Place::Whole,
            Some(parts) if at < parts.scheme.len() => Place::Scheme,
            Some(_) if self.scheme.is_some_and(Scheme::is_local) => Place::Path,
            Some(parts) if at < text.len() - parts.rest.len() - parts.authority.len() => Place::Credentials,
            Some(parts) if at < text.len() - parts.rest.len() => {
                let host = text[..at].rsplit(['/', '@', ',', ']']).next().unwrap_or_default();
                if host.contains(':') && !host.starts_with('[') { Place::Port } else { Place::Host }
            }
            _ if text[..at].contains('?') => Place::Query,
            _ => Place::Path,
        }
    }

    /// No error repeats a value.
    pub fn expand(&self, values: &Values) -> Result<Request> {
        let mut secrets = Secrets::default();
        let mut filling = Vec::new();
        for (at, reference) in self.url.placed() {
            let value = values.get(reference).with_context(|| format!("{reference} is not set"))?;
            let is_bracketed = self.url.text[..at].ends_with('[');
            let fitted = fit(value, self.place_of(at), is_bracketed).with_context(|| format!("{reference}"))?;
            secrets.add(value, reference);
            secrets.add(&fitted, reference);
            filling.push(fitted);
        }
        // `${BASE}/health` reads the same with or without a slash at the end of the value.
        if self.url.text.starts_with(&format!("{MARK}/")) {
            filling[0] = filling[0].trim_end_matches('/').to_owned();
        }
        let mut request = Request::parse(&fill(&self.url.text, filling), values, &format!("\"{self}\""))?;
        for (reference, place) in self.references() {
            match place {
                Place::Whole => request.urls.iter().for_each(|url| secrets.add_parts_of(url, reference)),
                // It may have held a port, or been only a part of the name.
                Place::Host => {
                    request.urls.iter().for_each(|url| secrets.add_address_within(url, &values[reference], reference))
                }
                Place::Scheme | Place::Port => {}
                _ => secrets.add_credential(values.get(reference).map_or("", String::as_str), reference),
            }
        }
        request.urls.iter().for_each(|url| secrets.add_passwords_of(url));
        secrets.add_credential(request.connection.password.as_deref().unwrap_or_default(), HIDDEN);
        for header in &self.options.headers {
            let filling = header.value.references.iter().map(|it| values.get(it).cloned().unwrap_or_default());
            let value = HeaderValue::try_from(fill(&header.value.text, filling)).ok();
            let value = value.with_context(|| format!("the header {} must be one line", header.name))?;
            request.headers.append(HeaderName::try_from(&header.name)?, value);
        }
        Ok(Request { secrets, ..request })
    }
}

fn fit(value: &str, place: Place, is_bracketed: bool) -> Result<String> {
    let has_only = |marks: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
    match place {
        Place::Scheme => ensure!(has_only("+"), "its value is not a scheme"),
        Place::Host if !is_bracketed && value.parse::<Ipv6Addr>().is_ok() => return Ok(format!("[{value}]")),
        Place::Host => ensure!(has_only("-._:[],"), "its value is not a host"),
        Place::Port => ensure!(value.bytes().all(|byte| byte.is_ascii_digit()), "its value is not a port"),
        Place::Path => return Ok(utf8_percent_encode(value, ESCAPED_IN_A_PATH).to_string()),
        Place::Credentials | Place::Query => return Ok(utf8_percent_encode(value, ESCAPED).to_string()),
        Place::Whole | Place::Header => {}
    }
    Ok(value.to_owned())
}
