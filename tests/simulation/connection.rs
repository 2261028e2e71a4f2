//! The client's end of a connection: plays the server's answers on the paused clock, and records them.

use crate::history::{History, Ms, SECOND, Verb};
use crate::record::{Record, Traffic};
use crate::server::{Content, News, Piece, Script};
use crate::wire::{Document, Request};
use bytes::Bytes;
use fastrand::Rng;
use http::Response;
use readygate::cluster::api::{self, Api};
use readygate::cluster::error::Error;
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    future::pending,
    rc::Rc,
    time::Duration,
};
use tokio::time::{Instant, sleep_until};

/// A client that asks without pause would keep the clock from moving, so the server stops answering it.
const MOST_REQUESTS: usize = 2000;

pub struct Network {
    pub history: Rc<History>,
    pub started: Instant,
    pub dice: RefCell<Rng>,
    pub record: RefCell<Record>,
}

impl Network {
    pub fn now(&self) -> Ms {
        self.started.elapsed().as_millis() as Ms
    }

    pub fn instant(&self, at: Ms) -> Instant {
        self.started + Duration::from_millis(at)
    }
}

pub struct Connection {
    network: Rc<Network>,
    number: usize,
    verb: Cell<Option<Verb>>,
    /// When the list under way began, with its discovery and its pages, and when its last answer arrived.
    list: Cell<Option<(Ms, Ms)>>,
    not_before: Cell<Ms>,
}

impl Connection {
    pub fn new(network: Rc<Network>) -> Self {
        network.record.borrow_mut().connections.push(Traffic::default());
        let number = network.record.borrow().connections.len() - 1;
        Connection { network, number, verb: None.into(), list: None.into(), not_before: 0.into() }
    }

    fn ask(&self, path: &str, accept: &str) -> VecDeque<Piece> {
        let (network, request) = (&self.network, Request::parse(path, accept));
        let (now, mut dice, mut record) = (network.now(), network.dice.borrow_mut(), network.record.borrow_mut());
        record.trace.push(format!("{now:>7} connection {} asks {path}", self.number));
        let traffic = &mut record.connections[self.number];
        match request {
            Request::List { page: Some(_), .. } | Request::Discover(Document::Version | Document::GroupNames, _) => {}
            _ => traffic.requests.push(now),
        }
        if let Request::List { query, .. } = request {
            traffic.query = Some(query);
        }
        traffic.too_soon = traffic.too_soon.or((now < self.not_before.get()).then_some(now));
        let is_storm = traffic.requests.len() > MOST_REQUESTS;
        let goes_on = |(_, answered): &(Ms, Ms)| *answered == now && self.verb.get() != Some(Verb::Watch);
        self.list.set(self.list.get().filter(goes_on).or(Some((now, now))));
        self.verb.set(Some(request.verb()));
        let answer = Script::to(request, now, &network.history, &mut dice);
        record.first_strike = record.first_strike.into_iter().chain(answer.struck).min();
        if is_storm { VecDeque::new() } else { answer.pieces.into() }
    }

    async fn next(&self, pieces: &mut VecDeque<Piece>) -> Content {
        let Some(due) = pieces.front().map(|piece| piece.due) else { return pending().await };
        if self.network.now() < due {
            sleep_until(self.network.instant(due)).await;
        }
        let Piece { content, news, .. } = pieces.pop_front().unwrap();
        let (now, mut record) = (self.network.now(), self.network.record.borrow_mut());
        if !matches!(content, Content::Reset) {
            record.last_byte = Some(now);
        }
        if let Content::Head { code, retry_after } = content {
            record.trace.push(format!("{now:>7} connection {} gets {code}", self.number));
            self.not_before.set(now + retry_after.unwrap_or(0));
            if let Some((began, _)) = self.list.get() {
                self.list.set(Some((began, now)));
                record.transits.push((now, now - began));
            }
        }
        match news {
            Some(News::Event { sent, .. }) => record.transits.push((now, now - sent)),
            Some(News::Listed(_)) => self.list.set(None),
            _ => {}
        }
        if let Some(news) = news {
            record.trace.push(format!("{now:>7} connection {} learns {news:?}", self.number));
            record.connections[self.number].news.push((now, news));
        }
        content
    }
}

impl Api for Connection {
    type Body = VecDeque<Piece>;

    async fn send(&self, request: api::Request) -> Result<Response<Self::Body>, Error> {
        let mut pieces = self.ask(&request.uri().to_string(), request.headers()["accept"].to_str().unwrap());
        let Content::Head { code, retry_after } = self.next(&mut pieces).await else {
            return Err(Error::Unreachable("connection refused".into()));
        };
        let retry_after = retry_after.map_or(0, |pause| pause / SECOND);
        Ok(Response::builder().status(code).header("retry-after", retry_after).body(pieces).unwrap())
    }

    async fn next_chunk(&self, pieces: &mut Self::Body) -> Result<Option<Bytes>, Error> {
        match self.next(pieces).await {
            Content::Bytes(text) => Ok(Some(text.into())),
            Content::End => Ok(None),
            _ => Err(Error::CutOff("connection reset".into())),
        }
    }
}
