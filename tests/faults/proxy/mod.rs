//! An HTTPS proxy on loopback in front of the real API server. It passes on the caller's own credentials.

mod connection;
mod fault;
mod request;
mod upstream;

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

use crate::support::{Cluster, crypto_provider, eventually};
use connection::Relayed;
pub use fault::{Fault, Latch, Mishap, error_event};
pub use request::{Filter, Request, any, gets, lists, watches};
use upstream::Upstream;

/// A name on the proxy's certificate that no resolver knows.
pub const UNRESOLVABLE_NAME: &str = "api.cluster.invalid";

pub struct Proxy {
    pub address: SocketAddr,
    /// Self-signed, as PEM.
    pub certificate: String,
    shared: Arc<Shared>,
}

struct Shared {
    upstream: Upstream,
    tls: Arc<ServerConfig>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rules: Vec<Rule>,
    requests: Vec<Request>,
    /// Watches that are being relayed and have met no mishap, each with its resource.
    open_watches: Vec<(String, Sender<Relayed>)>,
    open_connections: usize,
    newest_peer: Option<SocketAddr>,
    stopped: bool,
}

struct Rule {
    filter: Filter,
    fault: Fault,
    times_left: usize,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Records `request`, and returns its fault. The newest rule wins.
    fn admit(&self, request: &Request) -> Option<Fault> {
        let mut state = self.state();
        state.requests.push(request.clone());
        let rule = state.rules.iter_mut().rev().find(|rule| rule.times_left > 0 && rule.filter.matches(request))?;
        rule.times_left -= 1;
        Some(rule.fault.clone())
    }
}

impl Proxy {
    /// A proxy for `address` that takes no connections until `serve`.
    pub fn new(cluster: &Cluster, address: SocketAddr) -> Proxy {
        let names = [address.ip().to_string(), UNRESOLVABLE_NAME.to_owned()];
        let issued = rcgen::generate_simple_self_signed(names).unwrap();
        let key = PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
        let tls = ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![issued.cert.der().clone()], key.into());
        let shared = Shared { upstream: Upstream::new(cluster), tls: Arc::new(tls.unwrap()), state: Mutex::default() };
        Proxy { address, certificate: issued.cert.pem(), shared: Arc::new(shared) }
    }

    pub fn serve(&self, listener: TcpListener) {
        let shared = self.shared.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.state().stopped) {
                let shared = shared.clone();
                shared.state().open_connections += 1;
                shared.state().newest_peer = stream.peer_addr().ok();
                std::thread::spawn(move || {
                    let _ = connection::serve(stream, &shared);
                    shared.state().open_connections -= 1;
                });
            }
        });
    }

    /// Applies to new requests until `heal`. Watches that are open go on.
    pub fn inject(&self, filter: Filter, fault: Fault) {
        self.inject_times(usize::MAX, filter, fault);
    }

    pub fn inject_times(&self, times: usize, filter: Filter, fault: Fault) {
        self.shared.state().rules.push(Rule { filter, fault, times_left: times });
    }

    pub fn heal(&self) {
        self.shared.state().rules.clear();
    }

    /// Waits for a new watch of `resource` to be open. The mishap comes before any later change to the cluster.
    #[track_caller]
    pub fn disturb_watch(&self, resource: &str, mishap: Mishap) {
        eventually(&format!("an open watch of {resource}"), || {
            let watches = &mut self.shared.state().open_watches;
            let newest = watches.iter().rposition(|(watched, _)| watched == resource)?;
            let (_, watch) = watches.remove(newest);
            watches.retain(|(watched, _)| watched != resource);
            watch.send(Relayed::Mishap(mishap.clone())).ok()
        });
    }

    pub fn requests(&self, filter: &Filter) -> Vec<Request> {
        self.shared.state().requests.iter().filter(|request| filter.matches(request)).cloned().collect()
    }

    pub fn count(&self, filter: &Filter) -> usize {
        self.shared.state().requests.iter().filter(|request| filter.matches(request)).count()
    }

    /// Returns all that match, once there are at least `count`.
    #[track_caller]
    pub fn wait_for(&self, count: usize, filter: &Filter) -> Vec<Request> {
        eventually(&format!("{count} such requests"), || (self.count(filter) >= count).then_some(()));
        self.requests(filter)
    }

    /// Shows that the gate was still at it then.
    #[track_caller]
    pub fn wait_for_one_after(&self, moment: Instant, filter: Filter) {
        self.wait_for(1, &filter.and(move |request| request.at > moment));
    }

    /// After the gate's exit: until all that it sent has been read. Connections are taken in order, and ours is the last.
    #[track_caller]
    pub fn wait_until_idle(&self) {
        let ours = TcpStream::connect(self.address).unwrap();
        eventually("every connection ends", || {
            let state = self.shared.state();
            (state.newest_peer == ours.local_addr().ok() && state.open_connections == 1).then_some(())
        });
    }

    /// Allows each path a burst and then a request a second, so a slow machine cannot fail it.
    #[track_caller]
    pub fn assert_no_storm(&self) {
        const BURST: usize = 12;
        let all = self.requests(&any());
        for first in &all {
            let alike: Vec<_> = all.iter().filter(|other| other.path == first.path && other.at >= first.at).collect();
            let seconds = (alike[alike.len() - 1].at - first.at).as_secs() as usize;
            assert!(alike.len() <= BURST + seconds, "{} requests for {} in {seconds}s", alike.len(), first.path);
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.state().stopped = true;
        let _ = TcpStream::connect(self.address);
    }
}
