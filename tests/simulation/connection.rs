//! The client's end of a connection: plays the server's answers on the paused clock, and records them.

use crate::history::{Health, History, Kind, Ms, Name, Query, SECOND, Verb};
use crate::record::{Record, Traffic};
use crate::server::{Content, News, Piece, Script};
use crate::wire::{self, Document, Request};
use bytes::Bytes;
use fastrand::Rng;
use http::Response;
use readygate::cluster::api::{self, Api};
use readygate::cluster::error::Error;
use readygate::model::{criteria::Criteria, probe::Probe, verdict::Verdict};
use readygate::probe::{Answer as Probed, Prober, in_time};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::{future::pending, rc::Rc, time::Duration};
use tokio::time::{Instant, sleep_until};

/// A client that asks without pause would keep the clock from moving, so the server stops answering it.
const MOST_REQUESTS: usize = 2000;
const TRIALS: Option<Name> = Some(Name::MAX);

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

/// What a watcher or a probe is given. The watchers that a shared read splits into have a connection each.
pub struct Client {
    network: Rc<Network>,
    is_shared: bool,
    connections: RefCell<BTreeMap<Option<Name>, Rc<Connection>>>,
}

struct Connection {
    network: Rc<Network>,
    number: usize,
    request: Cell<Option<Request>>,
    /// When the list under way began, with its discovery and its pages, and when its last answer arrived.
    list: Cell<Option<(Ms, Ms)>>,
    not_before: Cell<Ms>,
}

pub struct Answer {
    connection: Rc<Connection>,
    pieces: VecDeque<Piece>,
}

impl Client {
    pub fn new(network: Rc<Network>, is_shared: bool) -> Rc<Self> {
        Rc::new(Client { network, is_shared, connections: RefCell::default() })
    }

    fn ask(&self, request: Request, path: &str) -> Answer {
        let (mut name, mut connections) =
            (request.query().name.filter(|_| self.is_shared), self.connections.borrow_mut());
        // A name's own watcher begins with a list that has a limit.
        if name.is_some()
            && !connections.contains_key(&name)
            && !matches!(request, Request::List { is_limited: true, .. })
        {
            name = TRIALS;
        }
        let traffic =
            Traffic { is_shared: self.is_shared && name.is_none(), is_trial: name == TRIALS, ..Traffic::default() };
        let open = || Connection::new(self.network.clone(), traffic);
        let connection = connections.entry(name).or_insert_with(open).clone();
        // Nothing in a request for discovery shows whose list it belongs to.
        let related = connections.iter().filter(|(other, _)| name.is_none() || other.is_none() || **other == name);
        let began = related.filter_map(|(_, other)| other.list_going_on()).min();
        Answer { pieces: connection.ask(request, path, began), connection }
    }
}

impl Connection {
    fn new(network: Rc<Network>, traffic: Traffic) -> Rc<Self> {
        network.record.borrow_mut().connections.push(traffic);
        let number = network.record.borrow().connections.len() - 1;
        Rc::new(Connection { network, number, request: None.into(), list: None.into(), not_before: 0.into() })
    }

    /// When the list began that has just had an answer, and is not over.
    fn list_going_on(&self) -> Option<Ms> {
        let (began, answered) = self.list.get()?;
        (answered == self.network.now() && self.request.get()?.verb() != Verb::Watch).then_some(began)
    }

    fn ask(&self, request: Request, path: &str, list_began: Option<Ms>) -> VecDeque<Piece> {
        let network = &self.network;
        let (now, mut dice, mut record) = (network.now(), network.dice.borrow_mut(), network.record.borrow_mut());
        record.trace.push(format!("{now:>7} connection {} asks {path}", self.number));
        let traffic = &mut record.connections[self.number];
        match request {
            Request::List { page: Some(_), .. } | Request::Discover(Document::Version | Document::GroupNames, _) => {}
            // One look below a custom resource lists each kind of workload at once.
            Request::List { query, .. }
                if traffic.requests.last() == Some(&now) && traffic.query.is_some_and(|it| it.kind != query.kind) => {}
            _ => traffic.requests.push(now),
        }
        if let Request::List { query, .. } | Request::Get(query @ Query { kind: Kind::Url, .. }) = request {
            traffic.query = Some(query).filter(|_| !traffic.is_trial);
        }
        let is_early = now < self.not_before.get() && request.kind() != Kind::Url;
        traffic.too_soon = traffic.too_soon.or(is_early.then_some(now));
        let is_storm = traffic.requests.len() > MOST_REQUESTS * network.history.targets.len();
        self.list.set(Some((list_began.filter(|_| request.kind() != Kind::Url).unwrap_or(now), now)));
        self.request.set(Some(request));
        let answer = Script::to(request, now, &network.history, &mut dice);
        record.first_strike = record.first_strike.into_iter().chain(answer.struck).min();
        if is_storm { VecDeque::new() } else { answer.pieces.into() }
    }

    fn receive(&self, Piece { content, news, .. }: &Piece) {
        let (now, mut record) = (self.network.now(), self.network.record.borrow_mut());
        let took_since = |began: Ms| now - began - self.network.history.stalled(began, now);
        if self.request.get().is_some_and(|request| request.kind() == Kind::Url) {
            record.last_probe = Some(now);
        } else if !matches!(content, Content::Reset) {
            record.last_byte = Some(now);
        }
        if let Content::Head { code, retry_after } = content {
            record.trace.push(format!("{now:>7} connection {} gets {code}", self.number));
            self.not_before.set(now + retry_after.unwrap_or(0));
        }
        let is_watch = self.request.get().is_some_and(|request| request.verb() == Verb::Watch);
        if let Some((began, _)) = self.list.get().filter(|_| !is_watch || matches!(content, Content::Head { .. })) {
            self.list.set(Some((began, now)));
            record.transits.push((now, took_since(began)));
        }
        match news {
            Some(News::Event { sent, .. }) => {
                record.transits.push((now, took_since(*sent)));
                // No client can see a delay on the way, but it can see its own pause.
                record.connections[self.number].known_as_of = Some(sent + took_since(*sent));
            }
            Some(News::Listed(_)) => {
                self.list.set(None);
                let traffic = &mut record.connections[self.number];
                traffic.known_as_of = traffic.requests.last().copied();
            }
            _ => {}
        }
        if let Some(news) = news {
            record.trace.push(format!("{now:>7} connection {} learns {news:?}", self.number));
            record.connections[self.number].news.push((now, news.clone()));
        }
    }
}

impl Answer {
    async fn next(&mut self) -> Piece {
        let network = &self.connection.network;
        let Some(piece) = self.pieces.front() else { return pending().await };
        if network.now() < piece.due {
            sleep_until(network.instant(piece.due)).await;
        }
        // A backlog is read one event at a time, and the gate can act in between.
        if network.now() > piece.due && matches!(piece.news, Some(News::Event { .. })) {
            sleep_until(network.instant(network.now() + 1)).await;
        }
        self.connection.receive(piece);
        self.pieces.pop_front().unwrap()
    }
}

impl Api for Client {
    type Body = Answer;

    async fn send(&self, request: api::Request) -> Result<Response<Answer>, Error> {
        let path = request.uri().to_string();
        // Here a kind that is not served has lost its definition too.
        if let Some((_, name)) = path.split_once("/customresourcedefinitions/") {
            let status = serde_json::from_value(serde_json::json!({"code": 404, "details": {"name": name}})).unwrap();
            return Err(Error::Status { status, retry_after: None });
        }
        // Nor may Events or all definitions be listed.
        if path.contains("/events?") || path.contains("/customresourcedefinitions?") {
            return Err(Error::Status { status: serde_json::from_str(r#"{"code": 403}"#).unwrap(), retry_after: None });
        }
        let mut answer = self.ask(Request::parse(&path, request.headers()["accept"].to_str().unwrap()), &path);
        let Content::Head { code, retry_after } = answer.next().await.content else {
            return Err(Error::Unreachable("connection refused".into()));
        };
        let retry_after = retry_after.map_or(0, |pause| pause / SECOND);
        Ok(Response::builder().status(code).header("retry-after", retry_after).body(answer).unwrap())
    }

    async fn next_chunk(&self, answer: &mut Answer) -> Result<Option<Bytes>, Error> {
        match answer.next().await.content {
            Content::Bytes(text) => Ok(Some(text.into())),
            Content::End => Ok(None),
            _ => Err(Error::CutOff("connection reset".into())),
        }
    }
}

/// To the server, a probe is a get of the URL's object.
impl Prober for Client {
    async fn probe(&self, probe: &Probe, criteria: &[&Criteria], deadline: Instant) -> anyhow::Result<Probed> {
        let host = probe.host().unwrap();
        let query = Query { kind: Kind::Url, name: Some(wire::number_of(host)), labelled: false };
        let mut answer = self.ask(Request::Get(query), host);
        let writes = loop {
            match in_time(deadline, answer.next()).await? {
                Piece { news: Some(News::Listed(writes)), .. } => break writes,
                Piece { content: Content::End | Content::Reset, .. } => anyhow::bail!("a bad answer"),
                _ => {}
            }
        };
        let mut objects = writes.iter().map(|write| self.network.history.writes[*write].object);
        anyhow::ensure!(objects.any(|object| object.health == Health::Ready && !object.terminating), "503");
        Ok(Probed { verdicts: vec![Verdict::ready("200"); criteria.len()], is_logged: false })
    }
}
