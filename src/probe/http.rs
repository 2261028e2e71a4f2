//! `http://` and `https://`: hold on a 2xx answer to GET whose JSON body passes the checks.

use super::{body, in_time};
use crate::model::check::{Check, Criteria};
use crate::model::{json, jsonpath::Reach, url::Url, verdict::Verdict};
use crate::net::{self, http::Client};
use crate::readiness::check;
use anyhow::{Context, Result, anyhow, ensure};
use http::{Request, StatusCode, header};
use http_body_util::Empty;
use hyper::body::Incoming;
use serde_json::Value;
use tokio::time::Instant;

pub async fn probe(client: &Client, url: &Url, criteria: &[&Criteria], deadline: Instant) -> Result<Vec<Verdict>> {
    let needs_body = criteria.iter().any(|criteria| reads_body(criteria));
    let mut request = Request::get(url.address())
        .header(header::USER_AGENT, net::http::USER_AGENT)
        .header(header::ACCEPT, if needs_body { "application/json, */*" } else { "*/*" });
    if let Some(authorization) = url.basic_authorization() {
        request = request.header(header::AUTHORIZATION, authorization);
    }
    let response = in_time(deadline, client.request(request.body(Empty::new())?)).await?;
    let (head, body) = response.map_err(|error| net::Error::root_of(&error))?.into_parts();
    ensure!(!head.status.is_redirection(), "HTTP {}; redirects are not followed", head.status);
    ensure!(head.status.is_success(), "HTTP {}", head.status);
    let body = if needs_body { read_json(body, criteria, deadline).await } else { Ok(Value::Null) };
    Ok(criteria.iter().map(|criteria| judge(head.status, &body, criteria)).collect())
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
