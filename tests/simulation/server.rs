//! The API server. A history is known in advance, so each answer is a script: what arrives, and when.

use crate::history::{Effect, Fault, History, Kind, Ms, Query, Role, SECOND, Verb};
use crate::wire::{self, Document, Page, Request};
use fastrand::Rng;

pub struct Piece {
    pub due: Ms,
    pub content: Content,
    /// What the client knows once it has this piece.
    pub news: Option<News>,
}

pub enum Content {
    Head { code: u16, retry_after: Option<Ms> },
    Bytes(String),
    End,
    Reset,
}

#[derive(Clone, Debug)]
pub enum News {
    /// A whole list, as indices of writes.
    Listed(Vec<usize>),
    /// A watch event, or a bookmark, that left the server at `sent`.
    Event {
        write: Option<usize>,
        sent: Ms,
    },
    Forbidden,
    /// The request failed in a way that no client can miss.
    Broke,
}

/// An answer whose pieces run out before its end is a connection that has died in silence.
pub struct Script<'a> {
    pub pieces: Vec<Piece>,
    /// When a fault first touched it.
    pub struck: Option<Ms>,
    history: &'a History,
    dice: &'a mut Rng,
    request: Request,
    /// The server's time.
    now: Ms,
    /// How long a piece takes to arrive.
    delay: Ms,
}

impl<'a> Script<'a> {
    pub fn to(request: Request, sent: Ms, history: &'a History, dice: &'a mut Rng) -> Self {
        let (now, delay) = (sent + history.latency, history.latency);
        let mut answer = Script { pieces: Vec::new(), struck: None, history, dice, request, now, delay };
        answer.write();
        answer
    }

    fn write(&mut self) {
        let (history, now) = (self.history, self.now);
        let fault = history.faults.iter().find(|fault| fault.span.contains(now) && self.strikes(fault));
        let effect = fault.map(|fault| fault.effect);
        self.struck = fault.map(|_| now);
        match effect {
            Some(Effect::Down) => return self.push(Content::Reset, Some(News::Broke)),
            Some(Effect::Hang) => return,
            // As from a proxy that has lost its route.
            Some(Effect::Status(404)) => return self.whole(404, None, "404 page not found".into(), None),
            Some(Effect::Status(code)) => return self.refuse(code, None),
            Some(Effect::RetryAfter(pause)) => return self.refuse(429, Some(pause)),
            Some(Effect::Slow(delay)) => self.delay += delay,
            _ => {}
        }
        let is_served = history.serves(self.request.kind(), now);
        let is_stale = effect == Some(Effect::StaleDiscovery);
        let is_nameless = self.request.query().name.is_none() && self.request.kind() != Kind::Slice;
        match self.request {
            Request::Watch { .. } if matches!(history.role, Role::NoWatch | Role::OnlyGet) => self.refuse(403, None),
            Request::List { .. } if is_nameless && history.role == Role::OnlyNames => self.refuse(403, None),
            Request::Watch { .. } if is_nameless && history.role != Role::Full => self.refuse(403, None),
            Request::List { .. } if history.role == Role::OnlyGet => self.refuse(403, None),
            Request::Discover(Document::AllGroups, _) => {
                self.reply(wire::all_groups(is_served, is_stale), None, effect)
            }
            Request::Discover(Document::GroupNames, _) => self.reply(wire::group_names(is_served), None, effect),
            Request::Discover(..) if is_stale => self.refuse(503, None),
            _ if !is_served => self.whole(404, None, wire::status(404, None), None),
            Request::Discover(Document::Group, kind) => self.reply(wire::group(kind), None, effect),
            Request::Discover(Document::Version, kind) => self.reply(wire::resources(kind), None, effect),
            Request::Get(query) => match history.matching(query, history.moment(now))[..] {
                [write] => self.reply(self.object(write), Some(News::Listed(vec![write])), effect),
                _ => self.whole(404, None, wire::status(404, query.name), Some(News::Listed(Vec::new()))),
            },
            Request::List { query, page, is_limited } => self.list(query, page, is_limited, effect),
            Request::Watch { query, version, lasts } => self.watch(query, version, lasts, effect),
        }
    }

    fn strikes(&mut self, fault: &Fault) -> bool {
        let verb = self.request.verb();
        let can_strike = match fault.effect {
            Effect::Close => verb == Verb::Watch,
            Effect::StaleDiscovery => verb == Verb::Discover,
            _ => true,
        };
        can_strike
            && fault.kind.is_none_or(|kind| kind == self.request.kind())
            && fault.verb.is_none_or(|only| only == verb)
            && self.dice.u8(..100) < fault.percent
    }

    /// If `version` has been compacted away: whether a watch is told so by an event.
    fn expiry(&mut self, version: u64) -> Option<bool> {
        let now = self.now;
        let as_event = self.history.faults.iter().find_map(|Fault { span, effect, .. }| match effect {
            Effect::Compaction { as_event } if span.from <= now && version < wire::version_at(now.min(span.until)) => {
                Some(*as_event)
            }
            _ => None,
        })?;
        self.struck = Some(now);
        Some(as_event)
    }

    fn list(&mut self, query: Query, page: Option<Page>, is_limited: bool, effect: Option<Effect>) {
        let Page { as_of, offset, number } = page.unwrap_or(Page { as_of: self.now, offset: 0, number: 0 });
        if self.expiry(wire::version_at(as_of)).is_some() {
            return self.refuse(410, None);
        }
        let all = self.history.matching(query, self.history.moment(as_of));
        let is_empty = is_limited && number < 3 && self.history.page_size < 500 && self.dice.u8(..6) == 0;
        let size = if is_limited { self.history.page_size } else { all.len() };
        let end = if is_empty { offset } else { all.len().min(offset + size) };
        let items: Vec<String> = all[offset..end].iter().map(|write| self.object(*write)).collect();
        let next = (is_empty || end < all.len()).then_some(Page { as_of, offset: end, number: number + 1 });
        self.reply(wire::list(query.kind, as_of, &items, next), next.is_none().then_some(News::Listed(all)), effect);
    }

    fn watch(&mut self, query: Query, version: u64, lasts: Ms, effect: Option<Effect>) {
        let (history, opened) = (self.history, self.now);
        let effect = match self.expiry(version) {
            Some(false) => return self.refuse(410, None),
            Some(true) => Some(Effect::Compaction { as_event: true }),
            None => effect.filter(|effect| !matches!(effect, Effect::Slow(_) | Effect::Compaction { .. })),
        };
        self.push(Content::Head { code: 200, retry_after: None }, None);
        if effect.is_some() {
            return self.end_watch(effect);
        }
        let unserved = history.unserved.iter().map(|span| span.from).filter(|at| !history.serves(query.kind, *at));
        let ends = unserved.filter(|at| *at > opened).fold(opened + lasts, Ms::min);
        let faults = history.faults.iter().filter(|fault| (opened + 1..ends).contains(&fault.span.from));
        let fault = faults.filter(|fault| self.strikes(fault)).min_by_key(|fault| fault.span.from);
        let mut from = version;
        if let Some(fault) = fault {
            self.stream(query, from, fault.span.from);
            self.struck = self.struck.or(Some(self.now));
            from = wire::version_at(self.now);
            match fault.effect {
                Effect::Slow(delay) => self.delay = self.delay.max(delay),
                // A Role is checked only when a request arrives.
                Effect::Status(401 | 403) => {}
                effect => return self.end_watch(Some(effect)),
            }
        }
        // A real server sends a bookmark shortly before the end, but promises none.
        if ends > self.now + 2 * SECOND && self.dice.bool() {
            self.stream(query, from, ends - 2 * SECOND);
            self.send(wire::bookmark(query.kind, self.now), Some(News::Event { write: None, sent: self.now }));
            from = wire::version_at(self.now);
        }
        self.stream(query, from, ends);
        self.end_watch(None);
    }

    /// Sends the events after `version`, up to the time `until`.
    fn stream(&mut self, query: Query, version: u64, until: Ms) {
        let writes = &self.history.writes[..self.history.moment(until)];
        for (index, write) in writes.iter().enumerate() {
            let (object, own_version) = (write.object, wire::version_of_write(write.at, index));
            if own_version <= version || object.kind != query.kind {
                continue;
            }
            let before = writes[..index].iter().rposition(|earlier| earlier.object.uid == object.uid);
            let before = before.filter(|before| query.matches(&writes[*before].object));
            let (word, shown) = match (before, query.matches(&object) && !write.removes) {
                (None, true) => ("ADDED", index),
                (Some(_), true) => ("MODIFIED", index),
                (Some(before), false) => ("DELETED", before),
                (None, false) => continue,
            };
            self.now = self.now.max(write.at);
            let event = wire::event(word, &wire::object(&writes[shown].object, own_version));
            self.send(event, Some(News::Event { write: Some(shown), sent: self.now }));
        }
        self.now = until;
    }

    fn end_watch(&mut self, effect: Option<Effect>) {
        let error = |code| wire::event("ERROR", &wire::status(code, None));
        let last_words = match effect {
            Some(Effect::Hang | Effect::Silence) => return,
            Some(Effect::Down) => return self.push(Content::Reset, Some(News::Broke)),
            Some(Effect::Compaction { .. }) => error(410),
            Some(Effect::Status(_) | Effect::RetryAfter(_)) => error(500),
            Some(Effect::Cut) => r#"{"type":"MODIFIED","object":{"metadata":{"na"#.into(),
            Some(Effect::Garbage) => self.garbage(),
            _ => return self.push(Content::End, None),
        };
        self.push(Content::Bytes(last_words), Some(News::Broke));
        self.push(Content::End, None);
    }

    fn reply(&mut self, mut body: String, news: Option<News>, effect: Option<Effect>) {
        match effect {
            Some(Effect::Garbage) => body = self.garbage(),
            Some(Effect::Cut | Effect::Silence) => body.truncate(self.dice.usize(..body.len())),
            _ => return self.whole(200, None, body, news),
        }
        let is_silent = effect == Some(Effect::Silence);
        self.push(Content::Head { code: 200, retry_after: None }, None);
        self.push(Content::Bytes(body), (!is_silent).then_some(News::Broke));
        if !is_silent {
            self.push(Content::End, None);
        }
    }

    fn refuse(&mut self, code: u16, retry_after: Option<Ms>) {
        let news = if code == 403 { News::Forbidden } else { News::Broke };
        self.whole(code, retry_after, wire::status(code, None), Some(news));
    }

    fn whole(&mut self, code: u16, retry_after: Option<Ms>, body: String, news: Option<News>) {
        self.push(Content::Head { code, retry_after }, None);
        self.send(body, None);
        self.push(Content::End, news);
    }

    /// In two chunks, cut anywhere before the closing brace.
    fn send(&mut self, mut text: String, news: Option<News>) {
        let rest = text.split_off(self.dice.usize(..text.len() - 1));
        self.push(Content::Bytes(text), None);
        self.push(Content::Bytes(rest), news);
    }

    fn push(&mut self, content: Content, news: Option<News>) {
        self.pieces.push(Piece { due: self.now + self.delay, content, news });
    }

    fn garbage(&mut self) -> String {
        wire::GARBAGE[self.dice.usize(..wire::GARBAGE.len())].into()
    }

    fn object(&self, index: usize) -> String {
        let write = &self.history.writes[index];
        wire::object(&write.object, wire::version_of_write(write.at, index))
    }
}
