//! `http://` and `https://`: hold on a 2xx answer to GET whose JSON body passes the checks.

use super::{body, in_time};
use crate::model::check::{Check, Criteria};
use crate::model::{json, jsonpath::Reach, text::shorten, url::Url, verdict::Verdict};
use crate::net::{self, http::Client};
use crate::readiness::check;
use anyhow::{Context, Result, anyhow, ensure};
use http::{Request, Response, StatusCode, header};
use http_body_util::Empty;
use hyper::body::Incoming;
use serde_json::Value;
use tokio::time::Instant;

const SHOWN_BODY_BYTES: usize = 400;

pub async fn probe(client: &Client, url: &Url, criteria: &[&Criteria], deadline: Instant) -> Result<Vec<Verdict>> {
    let needs_body = criteria.iter().any(|criteria| reads_body(criteria));
    let (head, body) = in_time(deadline, get(client, url, needs_body)).await??.into_parts();
    ensure!(!head.status.is_redirection(), "HTTP {}; redirects are not followed", head.status);
    ensure!(head.status.is_success(), "HTTP {}", head.status);
    let body = if needs_body { read_json(body, criteria, deadline).await } else { Ok(Value::Null) };
    Ok(criteria.iter().map(|criteria| judge(head.status, &body, criteria)).collect())
}

/// The start of the body, if the answer is an error.
pub async fn error_body(client: &Client, url: &Url, deadline: Instant) -> Option<String> {
    let (head, body) = get(client, url, true).await.ok()?.into_parts();
    let body = body::read(Some(body).filter(|_| !head.status.is_success())?, deadline).await.ok()?;
    let mut text = String::from_utf8_lossy(&body.bytes).split_whitespace().collect::<Vec<&str>>().join(" ");
    // An error page may repeat the request.
    for secret in url.basic_authorization().iter().chain(url.credentials.iter().map(|(_, password)| password)) {
        text =
            text.replace(Some(secret.trim_start_matches("Basic ")).filter(|it| !it.is_empty()).unwrap_or("***"), "***");
    }
    Some(shorten(&text, SHOWN_BODY_BYTES)).filter(|text| !text.is_empty())
}

async fn get(client: &Client, url: &Url, wants_json: bool) -> Result<Response<Incoming>> {
    let mut request = Request::get(url.address())
        .header(header::USER_AGENT, net::http::USER_AGENT)
        .header(header::ACCEPT, if wants_json { "application/json, */*" } else { "*/*" });
    if let Some(authorization) = url.basic_authorization() {
        request = request.header(header::AUTHORIZATION, authorization);
    }
    Ok(client.request(request.body(Empty::new())?).await.map_err(|error| net::Error::root_of(&error))?)
}

fn reads_body(criteria: &Criteria) -> bool {
    criteria.all_checks().any(|check| *check != Check::Ready)
}

/// Of the body, only what the checks read is decoded. On a URL they are all paths.
async fn read_json(body: Incoming, criteria: &[&Criteria], deadline: Instant) -> Result<Value> {
    const NOT_JSON: &str = "the body is not JSON";
    let body = body::read(body, deadline).await?;
    let text = str::from_utf8(&body.bytes).ok().context(NOT_JSON)?;
    let reach = Reach::of(criteria.iter().flat_map(|criteria| criteria.all_checks()).flat_map(Check::paths));
    let read = json::excerpt(text, &reach).and_then(|kept| json::document(&kept, json::MAX_BYTES - text.len()));
    read.map_err(|error| match error {
        json::Error::Invalid(_) => anyhow!(NOT_JSON),
        json::Error::TooLarge => anyhow!(json::too_large("the body")),
    })
}

fn judge(status: StatusCode, body: &Result<Value>, criteria: &Criteria) -> Verdict {
    let body = match body {
        Ok(body) => body,
        Err(error) if reads_body(criteria) => return Verdict::pending(format!("HTTP {status}, but {error:#}")),
        Err(_) => &Value::Null,
    };
    let evaluate = |check: &Check| match check {
        Check::Ready => Verdict::ready(format!("HTTP {status}")),
        _ => check::evaluate(check, body, false),
    };
    check::combine(criteria, |check| check::test(check, body, false), |check| Some(evaluate(check)))
        .unwrap_or_else(|| evaluate(&Check::Ready))
}
