//! The events of one watch request.

use super::response::{Response, TOO_LARGE, decode, status_in};
use super::selection::Selection;
use super::splitter::Splitter;
use crate::cluster::{api::Api, error::Error};
use crate::k8s::object::Fields;
use crate::model::update::Seen;
use bytes::{Buf, Bytes};
use serde_json::Value;

pub enum WatchEvent {
    /// ADDED or MODIFIED.
    Applied(Seen),
    Deleted(Seen),
    Bookmark,
}

pub struct Watch<'a, A: Api> {
    response: Response<'a, A>,
    selection: Selection<'a>,
    splitter: Splitter,
    /// What is left of the last chunk.
    pending: Bytes,
}

impl<'a, A: Api> Watch<'a, A> {
    pub fn new(response: Response<'a, A>, selection: Selection<'a>) -> Self {
        Watch { response, selection, splitter: Splitter::of_stream(), pending: Bytes::new() }
    }

    /// The next event and its `resourceVersion`, or `None` when the server has ended the watch cleanly.
    /// An event that cannot be read is an error, since to skip it would be to miss a change.
    pub async fn next(&mut self) -> Result<Option<(WatchEvent, String)>, Error> {
        loop {
            let mut input = &self.pending[..];
            let item = self.splitter.next_item(&mut input).map_err(|_| TOO_LARGE)?;
            self.pending.advance(self.pending.len() - input.len());
            if self.splitter.envelope().is_some_and(|stray| !stray.is_empty()) {
                return Err(Error::Unreadable("something that is not a watch"));
            }
            if let Some(item) = item {
                return event(&item, self.selection).map(Some);
            }
            match self.response.next_chunk().await? {
                Some(chunk) => self.pending = chunk,
                None if self.splitter.envelope().is_some() => return Ok(None),
                None => return Err(Error::Unreadable("half a watch event")),
            }
        }
    }
}

fn event(item: &[u8], selection: Selection) -> Result<(WatchEvent, String), Error> {
    let Seen { object: mut event, is_too_large, .. } = decode(item, selection.unread, true).unwrap_or_default();
    let object = event.get_mut("object").map(Value::take).unwrap_or_default();
    let version = object.text("metadata.resourceVersion").to_owned();
    let is_whole = !version.is_empty() && !object.name().is_empty();
    let seen = |object: Value| selection.with_kind(Seen { object, is_too_large, ..Seen::default() });
    match event.text("type") {
        "ADDED" | "MODIFIED" if is_whole => Ok((WatchEvent::Applied(seen(object)), version)),
        "DELETED" if is_whole => Ok((WatchEvent::Deleted(seen(object)), version)),
        "BOOKMARK" if !version.is_empty() => Ok((WatchEvent::Bookmark, version)),
        "ERROR" => {
            let code = object.integer("code").and_then(|code| code.try_into().ok()).unwrap_or(500);
            Err(Error::Status { status: status_in(&object).with_code(code).boxed(), retry_after: None })
        }
        _ => Err(Error::Unreadable("a watch event that cannot be read")),
    }
}
