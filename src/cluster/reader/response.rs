//! One request and its answer, in which the server may be silent for only so long.

use crate::cluster::api::{Api, Request};
use crate::cluster::error::Error;
use crate::input::json;
use crate::k8s::object::{Fields, epoch_seconds};
use crate::model::update::Seen;
use bytes::Bytes;
use http::{StatusCode, header};
use kube::core::Status;
use serde::Deserialize;
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;

pub const TOO_LARGE: Error = Error::Unreadable("an object that is too large to be real");
pub const UNREADABLE_OBJECT: Error = Error::Unreadable("an object that cannot be read");
/// The bulk of a container, and of an entry in `managedFields`.
const IN_ITEMS: [&str; 5] = ["fieldsV1", "env", "volumeMounts", "resources", "securityContext"];
const MAX_STATUS_BYTES: usize = 64 << 10;

/// A 200 whose body is still to be read.
pub struct Response<'a, A: Api> {
    api: &'a A,
    body: A::Body,
    idle_timeout: Duration,
    /// By its `Date` header, in seconds since the epoch.
    pub server_time: Option<i64>,
}

impl<'a, A: Api> Response<'a, A> {
    pub async fn to(request: Request, api: &'a A, idle_timeout: Duration) -> Result<Self, Error> {
        api.authenticate().await?;
        let sent = timeout(idle_timeout, api.send(request)).await.map_err(|_| Error::Silent(idle_timeout))?;
        let (head, body) = sent?.into_parts();
        let date = head.headers.get(header::DATE).and_then(|date| httpdate::parse_http_date(date.to_str().ok()?).ok());
        let response = Response { api, body, idle_timeout, server_time: date.and_then(epoch_seconds) };
        if head.status == StatusCode::OK {
            return Ok(response);
        }
        let body = response.bytes(MAX_STATUS_BYTES).await.ok().and_then(|body| decode(&body, &[], false).ok());
        let status = status_in(&body.unwrap_or_default().object).with_code(head.status.as_u16()).boxed();
        let retry_after = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Err(Error::Status { status, retry_after })
    }

    pub async fn next_chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let chunk = timeout(self.idle_timeout, self.api.next_chunk(&mut self.body)).await;
        chunk.map_err(|_| Error::Silent(self.idle_timeout))?
    }

    pub async fn bytes(mut self, limit: usize) -> Result<Vec<u8>, Error> {
        let mut body = Vec::new();
        while let Some(chunk) = self.next_chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                return Err(TOO_LARGE);
            }
        }
        Ok(body)
    }
}

/// An object or, with `is_event`, the watch event around one. `unread` names fields to pass over, within its
/// `metadata` or `spec` or in the items of a list there. The decoder's own words are not passed on, lest they quote a Secret.
pub fn decode(bytes: &[u8], unread: &[&str], is_event: bool) -> Result<Seen, Error> {
    let text = str::from_utf8(bytes).or(Err(UNREADABLE_OBJECT))?;
    let top = 1 + usize::from(is_event);
    let is_unread = |depth: usize, parent: &str, key: &str| {
        let is_in_an_item = depth == top + 3 && parent.is_empty() && IN_ITEMS.contains(&key);
        (is_in_an_item || depth == top + 1 && matches!(parent, "metadata" | "spec")) && unread.contains(&key)
    };
    let is_beyond_metadata =
        |depth: usize, _: &str, key: &str| depth == top && key != "metadata" || key == "managedFields";
    let (decoded, is_too_large) = match json::from_api_server(text, &is_unread) {
        Err(json::Error::Refused(_)) => (json::from_api_server(text, &is_beyond_metadata), true),
        whole => (whole, false),
    };
    Ok(Seen { object: decoded.or(Err(UNREADABLE_OBJECT))?, is_too_large, ..Seen::default() })
}

/// Only a Status is quoted; any other body could hold anything.
pub fn status_in(body: &Value) -> Status {
    Status::deserialize(body).ok().filter(|_| body.text("kind") == "Status").unwrap_or_default()
}
