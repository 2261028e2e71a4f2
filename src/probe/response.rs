//! Judges an HTTP answer by its status, its headers and its body.

use super::excerpt::excerpt;
use super::{body, exchange::Incoming, url::Secrets};
use crate::input::json;
use crate::k8s::jsonpath::Reach;
use crate::model::check::{Check, HttpCheck};
use crate::model::criteria::Criteria;
use crate::model::verdict::{Outcome, State, Verdict};
use crate::readiness::check;
use crate::readiness::evaluate::{self, Finding};
use anyhow::{Context, Result, anyhow};
use http::{HeaderMap, StatusCode};
use serde_json::Value;
use tokio::time::Instant;

pub struct Response {
    status: StatusCode,
    headers: HeaderMap,
    /// An error also if no check needs it.
    body: Result<body::Body>,
    json: Result<Value>,
    /// The body repeats a secret, so no reason may show a part of it.
    hide_data: bool,
}

pub fn reads_json(criteria: &Criteria) -> bool {
    criteria.all_checks().any(|check| matches!(check, Check::JsonPath { .. }))
}

fn searches_body(check: &Check) -> bool {
    matches!(check, Check::Http(HttpCheck::Body(_)))
}

pub fn may_read_body(criteria: &Criteria) -> bool {
    reads_json(criteria) || criteria.all_checks().any(searches_body)
}

impl Response {
    pub async fn read(
        answer: http::Response<Incoming>,
        criteria: &[&Criteria],
        secrets: &Secrets,
        deadline: Instant,
    ) -> Self {
        let (head, incoming) = answer.into_parts();
        let accepting = || criteria.iter().filter(|criteria| accepts(criteria, head.status));
        let needs_json = accepting().any(|criteria| reads_json(criteria));
        let needs_body = accepting().any(|criteria| may_read_body(criteria))
            || criteria.iter().any(|criteria| criteria.fail_on.iter().any(searches_body));
        let body = if needs_body {
            body::read(&head.headers, incoming, deadline).await
        } else {
            Err(anyhow!("the body was not read"))
        };
        let json = match &body {
            Ok(body) if needs_json => decode(&body.bytes, criteria),
            Ok(_) => Ok(Value::Null),
            Err(error) => Err(anyhow!("{error:#}")),
        };
        let hide_data = json.as_ref().is_ok_and(|json| has_text(json, &|text| secrets.are_in(text)));
        Response { status: head.status, headers: head.headers, body, json, hide_data }
    }

    pub fn judge(&self, criteria: &Criteria) -> Verdict {
        let is_accepted = accepts(criteria, self.status);
        let judge = |check: &Check| match check {
            Check::Http(HttpCheck::Status(_)) => self.test(check).into(),
            // An error page may happen to have the text or the field that was asked for.
            _ if !is_accepted => self.rejection(),
            Check::Ready => Verdict::ready(format!("HTTP {}", self.status)),
            _ => self.test(check).into(),
        };
        let test_for_failure = |check: &Check| match check {
            Check::JsonPath { .. } if !is_accepted => Outcome::Undecided(self.rejection().reason.into()),
            _ => self.test(check),
        };
        let verdict = evaluate::criteria(criteria, test_for_failure, |check| Finding::Verdict(judge(check))).verdict();
        // What went wrong with the body says more than which check it held up.
        match (verdict, &self.json) {
            (Some(verdict), Err(error)) if verdict.state == State::Pending && is_accepted && reads_json(criteria) => {
                Verdict::pending(format!("HTTP {}, but {error:#}", self.status))
            }
            (verdict, _) => verdict.unwrap_or_else(|| self.rejection()),
        }
    }

    fn rejection(&self) -> Verdict {
        let hint =
            if self.status.is_redirection() { "; redirects are not followed without followRedirects" } else { "" };
        Verdict::pending(format!("HTTP {}{hint}", self.status))
    }

    fn test(&self, check: &Check) -> Outcome {
        let outcome = |holds: bool, if_so: String, if_not: String| {
            if holds { Outcome::Holds(if_so) } else { Outcome::Unmet(if_not) }
        };
        let status = format!("HTTP {}", self.status);
        match (check, &self.body, &self.json) {
            (Check::Http(HttpCheck::Status(codes)), ..) => {
                outcome(is_among(codes, self.status), status.clone(), format!("{status}, not {}", codes.join(" or ")))
            }
            // The value that it has is not shown: it may be a cookie or a token.
            (Check::Http(HttpCheck::Header { name, value }), ..) => {
                let mut found = self.headers.get_all(name).iter();
                let asked = format!("{}header {name}", if value.is_some() { "such " } else { "" });
                let holds = found.any(|found| value.as_ref().is_none_or(|value| found.as_bytes() == value.as_bytes()));
                outcome(holds, format!("it has the header {name}"), format!("{status}, but it has no {asked}"))
            }
            (Check::Http(HttpCheck::Body(text)), Ok(body), _) => outcome(
                memchr::memmem::find(&body.bytes, text.as_bytes()).is_some(),
                format!("the body contains {text:?}"),
                format!("{status}, but the body lacks {text:?}"),
            ),
            (Check::Http(_), Err(error), _) | (_, _, Err(error)) => {
                Outcome::Undecided(format!("{status}, but {error:#}"))
            }
            (_, _, Ok(json)) => check::test(check, json, self.hide_data),
        }
    }
}

/// `status=` in `for` replaces the demand for 2xx.
fn accepts(criteria: &Criteria, status: StatusCode) -> bool {
    let asked = criteria.checks.iter().find_map(|check| match check {
        Check::Http(HttpCheck::Status(codes)) => Some(codes),
        _ => None,
    });
    asked.map_or(status.is_success(), |codes| is_among(codes, status))
}

fn is_among(codes: &[String], status: StatusCode) -> bool {
    codes.iter().any(|code| status.as_str().starts_with(code.trim_end_matches('x')))
}

/// Only what the checks read is decoded.
fn decode(bytes: &[u8], criteria: &[&Criteria]) -> Result<Value> {
    const NOT_JSON: &str = "the body is not JSON";
    let text = str::from_utf8(bytes).ok().context(NOT_JSON)?;
    let reach = Reach::of(criteria.iter().flat_map(|criteria| criteria.all_checks()).flat_map(Check::paths));
    match json::body(&excerpt(text, &reach).ok().context(NOT_JSON)?) {
        Ok(body) => Ok(body),
        Err(json::Error::Invalid(_)) => Err(anyhow!(NOT_JSON)),
        Err(json::Error::Refused(why)) => Err(anyhow!(why)),
    }
}

fn has_text(value: &Value, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => is_wanted(text),
        Value::Array(items) => items.iter().any(|item| has_text(item, is_wanted)),
        Value::Object(fields) => fields.values().any(|field| has_text(field, is_wanted)),
        _ => false,
    }
}
