//! Single reads: a get, a paged list, a watch. Each is bounded, and none is retried here.

mod response;
mod selection;
mod splitter;
mod watch;

pub use selection::{JSON, Selection, accepting};
pub use watch::{Watch, WatchEvent};

use super::api::{Api, Request};
use super::error::Error;
use crate::k8s::object::Fields;
use crate::model::update::Seen;
use response::{Response, TOO_LARGE, UNREADABLE_OBJECT, decode};
use serde_json::Value;
use splitter::Splitter;
use std::{collections::BTreeSet, time::Duration};

pub const PAGE_SIZE: u32 = 500;
const MAX_DOCUMENT_BYTES: usize = 16 << 20;

pub struct Reader<'a, A> {
    pub api: &'a A,
    /// How long the server may say nothing.
    pub idle_timeout: Duration,
}

impl<'a, A: Api> Reader<'a, A> {
    pub async fn send(&self, request: Request) -> Result<Response<'a, A>, Error> {
        Response::to(request, self.api, self.idle_timeout).await
    }

    pub async fn bytes(&self, request: Request) -> Result<Vec<u8>, Error> {
        self.send(request).await?.bytes(MAX_DOCUMENT_BYTES).await
    }

    /// `None` if the server says that there is no such object.
    pub async fn get(&self, selection: Selection<'_>, name: &str) -> Result<Option<Seen>, Error> {
        let response = match self.send(selection.get(name)?).await {
            Err(error) if error.is_absence_of(name) => return Ok(None),
            response => response?,
        };
        let server_time = response.server_time;
        let seen = Seen { server_time, ..decode(&response.bytes(MAX_DOCUMENT_BYTES).await?, selection.unread, false)? };
        if seen.object.name() == name { Ok(Some(selection.with_kind(seen))) } else { Err(UNREADABLE_OBJECT) }
    }

    /// Hands over each object in the arrays of the answer as it arrives, and returns what surrounded them.
    pub async fn items(
        &self,
        request: Request,
        unread: &[&str],
        each: &mut dyn FnMut(Seen) -> Result<(), Error>,
    ) -> Result<Value, Error> {
        let (mut response, mut splitter) = (self.send(request).await?, Splitter::of_list());
        while let Some(chunk) = response.next_chunk().await? {
            let mut input = &chunk[..];
            while let Some(item) = splitter.next_item(&mut input).map_err(|_| TOO_LARGE)? {
                each(Seen { server_time: response.server_time, ..decode(&item, unread, false)? })?;
            }
        }
        let envelope = splitter.envelope().and_then(|envelope| decode(envelope, &[], false).ok());
        envelope.map(|seen| seen.object).ok_or(Error::Unreadable("a list that cannot be read"))
    }

    /// Reads one page, and returns the list's metadata.
    pub async fn page(
        &self,
        selection: Selection<'_>,
        limit: Option<u32>,
        token: &str,
        each: &mut dyn FnMut(Seen),
    ) -> Result<Value, Error> {
        let mut each_named = |seen: Seen| {
            if seen.object.name().is_empty() {
                return Err(Error::Unreadable("an object with no name"));
            }
            // An aggregated server may ignore the field selector.
            if selection.name.is_none_or(|name| name == seen.object.name()) {
                each(selection.with_kind(seen));
            }
            Ok(())
        };
        let mut list = self.items(selection.list(limit, token)?, selection.unread, &mut each_named).await?;
        // Any other JSON would read as an empty list, and `deleted` would pass on it.
        let has_no_other_items =
            list.get("items").is_some_and(|items| items.is_null() || items.as_array().is_some_and(Vec::is_empty));
        if !has_no_other_items || !list.text("kind").ends_with("List") || !list["metadata"].is_object() {
            return Err(Error::Unreadable("something that is not a list"));
        }
        Ok(list["metadata"].take())
    }

    /// Reads every page of a consistent list, and returns its version.
    pub async fn list(
        &self,
        selection: Selection<'_>,
        limit: Option<u32>,
        each: &mut dyn FnMut(Seen),
    ) -> Result<String, Error> {
        let (mut token, mut seen, mut count) = (String::new(), BTreeSet::new(), 0);
        loop {
            let mut counting = |object| {
                count += 1;
                each(object);
            };
            let metadata = self.page(selection, limit, &token, &mut counting).await?;
            token = metadata.text("continue").to_owned();
            if token.is_empty() {
                return Ok(metadata.text("resourceVersion").to_owned());
            }
            let remaining = metadata.integer("remainingItemCount").and_then(|count| count.try_into().ok()).unwrap_or(0);
            if selection.most_objects.is_some_and(|most| usize::saturating_add(count, remaining) > most) {
                return Err(Error::Unreadable("more objects than it is worth reading"));
            }
            if !seen.insert(token.clone()) {
                return Err(Error::Unreadable("pages that go round in a circle"));
            }
        }
    }

    /// Opens a watch that the server ends after `seconds`.
    pub async fn watch(&self, selection: Selection<'a>, version: &str, seconds: u32) -> Result<Watch<'a, A>, Error> {
        Ok(Watch::new(self.send(selection.watch(version, seconds)?).await?, selection))
    }
}
