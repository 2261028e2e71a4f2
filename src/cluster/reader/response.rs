//! One request and its answer, in which the server may be silent for only so long.

use crate::cluster::api::{Api, Request};
use crate::cluster::error::Error;
use crate::model::{json, object::Fields};
use bytes::Bytes;
use http::{StatusCode, header};
use kube::core::Status;
use serde::Deserialize;
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;

pub const TOO_LARGE: Error = Error::Unreadable("an object that is too large to be real");
pub const UNREADABLE_OBJECT: Error = Error::Unreadable("an object that cannot be read");
const MAX_STATUS_BYTES: usize = 64 << 10;

/// A 200 whose body is still to be read.
pub struct Response<'a, A: Api> {
    api: &'a A,
    body: A::Body,
    idle_timeout: Duration,
}

impl<'a, A: Api> Response<'a, A> {
    pub async fn to(request: Request, api: &'a A, idle_timeout: Duration) -> Result<Self, Error> {
        api.authenticate().await?;
        let sent = timeout(idle_timeout, api.send(request)).await.map_err(|_| Error::Silent(idle_timeout))?;
        let (head, body) = sent?.into_parts();
        let response = Response { api, body, idle_timeout };
        if head.status == StatusCode::OK {
            return Ok(response);
        }
        let body = response.bytes(MAX_STATUS_BYTES).await.ok().and_then(|body| decode(&body, &[], false).ok());
        let status = status_in(&body.unwrap_or_default()).with_code(head.status.as_u16()).boxed();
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

/// The decoder's own words are not passed on, lest they quote a Secret.
pub fn decode(bytes: &[u8], unread: &[&str], is_wrapped: bool) -> Result<Value, Error> {
    match json::object(str::from_utf8(bytes).or(Err(UNREADABLE_OBJECT))?, unread, is_wrapped) {
        Ok(object) => Ok(object),
        Err(json::Error::TooLarge) => {
            Err(Error::Unreadable("an object that would take more than the limit of 48 MiB in memory"))
        }
        Err(json::Error::Invalid(_)) => Err(UNREADABLE_OBJECT),
    }
}

/// Only a Status is quoted; any other body could hold anything.
pub fn status_in(body: &Value) -> Status {
    Status::deserialize(body).ok().filter(|_| body.text("kind") == "Status").unwrap_or_default()
}
