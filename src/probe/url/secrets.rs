//! The values that a try must not print, though an error or a server may repeat them.

use super::disguise::Pieces;
use crate::model::probe::Reference;
use crate::net::url::{Url, decode};
use crate::text::secrets::{HIDDEN, is_secret};
use std::fmt::Display;

/// A shorter value is hidden only where it is a whole word, or the port 80 would turn up in every number.
const HIDDEN_ANYWHERE: usize = 8;

#[derive(Clone, Default)]
pub struct Secrets {
    /// Each value, longest first, and what is shown in its place.
    values: Vec<(String, String)>,
    /// Those that a server is sent, and may repeat in another form.
    sent: Pieces,
}

impl Secrets {
    pub fn add(&mut self, value: &str, shown: impl Display) {
        if !value.is_empty() && self.values.iter().all(|(known, _)| known != value) {
            let at = self.values.partition_point(|(known, _)| known.len() >= value.len());
            self.values.insert(at, (value.to_owned(), shown.to_string()));
        }
    }

    pub(super) fn add_credential(&mut self, value: &str, shown: impl Display) {
        self.add(value, shown);
        self.sent.add(value);
    }

    /// A server may repeat a header whole, or only a token or a cookie in it.
    pub fn add_header(&mut self, value: &str) {
        let pieces = value.split([' ', '=', ';', ',']).filter(|piece| !matches!(*piece, "Bearer" | "Basic"));
        [value].into_iter().chain(pieces).for_each(|it| self.add_credential(it, HIDDEN));
    }

    pub(super) fn add_passwords_of(&mut self, url: &Url) {
        // A user with no password is often a token.
        let token = url.user().filter(|_| matches!(url.scheme, "http" | "https" | "redis" | "rediss"));
        self.add_credential(url.password().or(token).unwrap_or_default(), HIDDEN);
        let pairs = url.path.split_once('?').unwrap_or_default().1.split('&').filter_map(|pair| pair.split_once('='));
        for (_, value) in pairs.filter(|(key, _)| is_secret(key)) {
            self.add(value, HIDDEN);
            self.add_credential(&decode(value), HIDDEN);
        }
        self.add_credential(url.basic_authorization().unwrap_or_default().trim_start_matches("Basic "), HIDDEN);
    }

    /// For a URL that `reference` gave whole.
    pub(super) fn add_parts_of(&mut self, url: &Url, reference: &Reference) {
        self.add_address(url, reference);
        let pairs = url.path.split_once('?').unwrap_or_default().1.split('&');
        let in_query = pairs.map(|pair| decode(pair.split_once('=').map_or(pair, |(_, value)| value)));
        let parts = in_query.chain([url.name(), url.user().unwrap_or_default().to_owned()]);
        parts.for_each(|part| self.add_credential(&part, HIDDEN));
    }

    /// For a host that is only a part of the value of `reference`, as in `db:5432` or `a,b`.
    pub(super) fn add_address_within(&mut self, url: &Url, value: &str, reference: &Reference) {
        if value != url.host && value.contains(&url.host) {
            self.add_address(url, reference);
        }
    }

    fn add_address(&mut self, url: &Url, reference: &Reference) {
        self.add(url.uri().authority().map_or("", |address| address.as_str()), reference);
        self.add(&url.host, reference);
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        let is_whole = self.values.iter().any(|(value, _)| text.contains(value)) && self.hide_whole(text) != text;
        is_whole || !self.sent.places_in(text).is_empty()
    }

    pub fn hide(&self, text: &str) -> String {
        let text = self.hide_whole(text);
        let (mut hidden, mut done) = (String::new(), 0);
        for place in self.sent.places_in(&text) {
            let start = text.floor_char_boundary(place.start);
            if start > done || hidden.is_empty() {
                hidden.extend([&text[done..start], HIDDEN]);
            }
            done = done.max(text.ceil_char_boundary(place.end));
        }
        hidden + &text[done..]
    }

    fn hide_whole(&self, mut text: &str) -> String {
        let mut hidden = String::new();
        let mut follows_a_word = false;
        while let Some(next) = text.chars().next() {
            let begins_here = |(value, _): &&(String, String)| {
                text.strip_prefix(value.as_str()).is_some_and(|after| {
                    value.len() >= HIDDEN_ANYWHERE || !follows_a_word && !after.starts_with(char::is_alphanumeric)
                })
            };
            let (taken, shown) = match self.values.iter().find(begins_here) {
                Some((value, shown)) => (value.len(), shown.as_str()),
                None => (next.len_utf8(), &text[..next.len_utf8()]),
            };
            hidden += shown;
            follows_a_word = shown.ends_with(char::is_alphanumeric);
            text = &text[taken..];
        }
        hidden
    }
}
