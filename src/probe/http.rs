//! `http://` and `https://`: sends GET, and follows redirects if it is told to. `response` judges the answer.

use super::attempt::{self, Attempt};
use super::exchange::{self, Incoming};
use super::response::{self, Response};
use super::{body, in_time};
use crate::model::{criteria::Criteria, probe::TlsOptions, verdict::Verdict};
use crate::net::{self, url::Url};
use crate::text::shorten;
use anyhow::{Context, Result, bail};
use http::{HeaderValue, Request, header};
use iri_string::types::{UriAbsoluteStr, UriReferenceStr};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

const MAX_REDIRECTS: usize = 10;
const SHOWN_BODY_BYTES: usize = 400;

pub async fn probe(attempt: &Attempt<'_>, criteria: &[&Criteria]) -> Result<Vec<Verdict>> {
    let wants_json = criteria.iter().any(|criteria| response::reads_json(criteria));
    let answer = in_time(attempt.deadline, follow(attempt, wants_json)).await??;
    let response = Response::read(answer, criteria, &attempt.secrets(), attempt.deadline).await;
    Ok(criteria.iter().map(|criteria| response.judge(criteria)).collect())
}

/// The start of the body, if the answer is an error.
pub async fn error_body(attempt: &Attempt<'_>) -> Option<String> {
    let (head, body) = follow(attempt, true).await.ok()?.into_parts();
    if head.status.is_success() {
        return None;
    }
    let body = body::read(&head.headers, body, attempt.deadline).await.ok()?;
    let text = String::from_utf8_lossy(&body.bytes).split_whitespace().collect::<Vec<&str>>().join(" ");
    Some(shorten(&text, SHOWN_BODY_BYTES)).filter(|text| !text.is_empty())
}

async fn follow(attempt: &Attempt<'_>, wants_json: bool) -> Result<http::Response<Incoming>> {
    let mut url = attempt.url.clone();
    for _ in 0..=MAX_REDIRECTS {
        let answer = get(attempt, &url, wants_json).await?;
        let is_followed = attempt.options.follow_redirects && matches!(answer.status().as_u16(), 301..=303 | 307 | 308);
        match answer.headers().get(header::LOCATION).filter(|_| is_followed) {
            Some(location) => url = resolve(&url, location).context("a redirect leads to no HTTP URL")?,
            None => return Ok(answer),
        }
    }
    bail!("more than {MAX_REDIRECTS} redirects")
}

async fn get(attempt: &Attempt<'_>, url: &Url, wants_json: bool) -> Result<http::Response<Incoming>> {
    let mut request = Request::get(url.address())
        .header(header::USER_AGENT, net::http::USER_AGENT)
        .header(header::ACCEPT, if wants_json { "application/json, */*" } else { "*/*" })
        .body(())?;
    let mut tls = attempt.options.tls.clone();
    // Credentials, headers and our certificate are for the origin that the user named, and no other.
    if url.uri() == attempt.url.uri() {
        if let Some(authorization) = attempt.url.basic_authorization() {
            request.headers_mut().insert(header::AUTHORIZATION, authorization.try_into()?);
        }
        request.headers_mut().extend(attempt.request.headers.clone());
    } else {
        tls = TlsOptions { cert_file: None, key_file: None, ..tls };
    }
    let mut secured = None::<rustls::ClientConfig>;
    if url.scheme == "https" {
        secured.insert(attempt.tls(&tls).await?).alpn_protocols = exchange::PROTOCOLS.map(Vec::from).into();
    }
    exchange::send(attempt::connect(url, secured).await?, request).await
}

fn resolve(base: &Url, location: &HeaderValue) -> Option<Url> {
    // Browsers take these as they are, so servers send them so.
    const LAX: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'^').add(b'{').add(b'|').add(b'}');
    let [base, location] = [base.address().as_bytes(), location.as_bytes()].map(|text| {
        // Only the path and the query: brackets in a host are IPv6's, and an @ there ends the credentials.
        let text = percent_encode(text, LAX).to_string();
        let host_at = text.find("//").filter(|at| !text[..*at].contains(['/', '?'])).map(|at| at + 2);
        let path_at = host_at.map_or(0, |at| text[at..].find(['/', '?']).map_or(text.len(), |length| at + length));
        let (origin, path) = text.split_at(path_at);
        origin.to_owned() + &path.replace('[', "%5B").replace(']', "%5D").replace('@', "%40")
    });
    let resolved = UriReferenceStr::new(&location).ok()?.resolve_against(UriAbsoluteStr::new(&base).ok()?).to_string();
    Url::parse(&resolved, &["http", "https"]).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_resolved_as_a_browser_does() {
        let base = Url::parse("http://me:pw@[::1]:8/a/b?c", &["http"]).unwrap();
        for (location, resolved) in [
            ("/x y?z[]=1#top", Some("http://[::1]:8/x%20y?z%5B%5D=1")),
            ("../x", Some("http://[::1]:8/x")),
            ("?next=//x", Some("http://[::1]:8/a/b?next=//x")),
            ("//other/x", Some("http://other/x")),
            ("https://[::2]", Some("https://[::2]")),
            ("file:///etc/passwd", None),
        ] {
            let url = resolve(&base, &HeaderValue::from_static(location));
            assert_eq!(url.map(|url| url.address()).as_deref(), resolved);
        }
    }
}
