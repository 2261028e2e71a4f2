//! The real API server, through `kube::Client::send`, which leaves the status, the headers and the body to us.

use super::api::{Api, Request};
use super::{auth::Authenticator, config::Cluster, error::Error};
use crate::input::files;
use crate::net::tls::{self, Identity, Trust};
use crate::net::{self, dial, dns, gzip::Inflater, http::Connector};
use anyhow::{Context, Result};
use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode, header};
use http_body_util::Empty;
use kube::client::{Body, ConfigExt};
use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::Instant;
use tower::{ServiceBuilder, ServiceExt, timeout::error::Elapsed};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// For all the steps of opening a connection together.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that answered this recently is taken to be alive. It is well under the silence after which a view
/// is confirmed, so a confirming list never gets a connection that died along with its watch.
const KEEP_IDLE: Duration = Duration::from_millis(500);
const MESH_HINT: &str =
    " (in an init container, a service mesh's proxy may not be running yet: exempt this port or user from the mesh)";

pub struct Client {
    cluster: Cluster,
    authenticator: Authenticator,
    /// A client certificate belongs to a connection, so a plugin's new one takes a new `kube::Client`.
    kube: RefCell<(Option<Identity>, kube::Client)>,
    progress: Progress,
    has_answered: Cell<bool>,
}

/// When the server last sent anything. The connector, which must be `Send`, notes handshakes here.
#[derive(Clone, Default)]
struct Progress(Arc<Mutex<Option<Instant>>>);

impl Progress {
    fn note(&self) {
        if let Ok(mut at) = self.0.lock() {
            *at = Some(Instant::now());
        }
    }
}

impl Client {
    pub fn new(cluster: Cluster) -> Result<Self> {
        let authenticator = Authenticator::new(&cluster.config.auth_info).context("the cluster's credentials")?;
        let (progress, identity) = (Progress::default(), authenticator.identity.clone());
        let kube = build(&cluster, identity.as_ref(), progress.clone()).context("the cluster's credentials")?;
        Ok(Client {
            cluster,
            authenticator,
            kube: RefCell::new((identity, kube)),
            progress,
            has_answered: false.into(),
        })
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub fn progressed_at(&self) -> Option<Instant> {
        *self.progress.0.lock().ok()?
    }

    pub fn is_running_plugin(&self) -> bool {
        self.authenticator.running_plugin().is_some()
    }

    /// Whom an unanswered request is waiting for.
    pub fn why_no_answer(&self) -> String {
        let Cluster { server, proxy, .. } = &self.cluster;
        if let Some(command) = self.authenticator.running_plugin() {
            format!("no answer from the credential plugin {command}")
        } else if let Some(file) = files::being_read() {
            format!("no answer from the token file {file}")
        } else if let Some(error) = dns::why_unresolved(&proxy.as_ref().unwrap_or(server).host) {
            error.to_string()
        } else {
            format!("no answer from the API server at {server}")
        }
    }

    fn kube_for(&self, identity: Option<Identity>) -> Result<kube::Client, Error> {
        let mut current = self.kube.borrow_mut();
        if current.0 != identity {
            let built = build(&self.cluster, identity.as_ref(), self.progress.clone());
            let built = built.map_err(|error| Error::Fatal(format!("the credential plugin's answer: {error:#}")))?;
            *current = (identity, built);
        }
        Ok(current.1.clone())
    }

    fn unreachable(&self, error: &net::Error) -> Error {
        let cause = error.to_string();
        if error.is_unsupported() {
            return Error::Fatal(Error::Unreachable(cause).to_string());
        }
        let was_turned_away = ["refused", "reset", "eof", "closed"].iter().any(|word| cause.contains(word));
        let may_be_mesh = self.cluster.is_service_account && !self.has_answered.get() && was_turned_away;
        Error::Unreachable(cause + if may_be_mesh { MESH_HINT } else { "" })
    }
}

fn build(cluster: &Cluster, identity: Option<&Identity>, progress: Progress) -> Result<kube::Client> {
    let config = &cluster.config;
    let trust = |also_system_roots: bool| match cluster.authority() {
        _ if config.accept_invalid_certs => Trust::Anyone,
        roots if roots.is_empty() || also_system_roots => Trust::Roots([roots, tls::system_roots()].concat()),
        roots => Trust::Roots(roots),
    };
    let dialer = match &cluster.proxy {
        // As in kubectl, an https:// proxy may be under the cluster's authority, and is shown our certificate.
        Some(proxy) => {
            let tls = tls::client(trust(proxy.scheme == "https"), identity)?;
            net::proxy::dialer(proxy.clone(), Arc::new(tls), CONNECT_TIMEOUT)
        }
        None => dial::direct(CONNECT_TIMEOUT),
    };
    let server_name = config.tls_server_name.clone().map(TryInto::try_into).transpose();
    let server_name = server_name.ok().context("tls-server-name is not a name that TLS can verify")?;
    let connector = net::http::connector(dialer, tls::client(trust(false), identity)?, server_name);
    let connector = ServiceBuilder::new().timeout(HANDSHAKE_TIMEOUT).service(connector);
    let through = cluster.proxy.as_ref().map(|proxy| format!(" through the proxy {proxy}")).unwrap_or_default();
    let overdue = net::Error::Other(format!("no TLS handshake{through} within {}s", HANDSHAKE_TIMEOUT.as_secs()));
    let connector = connector.map_err(move |error| if error.is::<Elapsed>() { overdue.into() } else { error });
    let connector = connector.map_response(move |connection| {
        progress.note();
        connection
    });
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(config.extra_headers_layer().ok().context("whom to impersonate cannot be sent in a header")?)
        .map_request(|request: http::Request<Body>| request.map(|_| Empty::new()))
        .service(net::http::client(Connector::new(connector), Some(KEEP_IDLE)));
    Ok(kube::Client::new(service, &config.default_namespace))
}

pub struct ResponseBody {
    bytes: Body,
    /// Set while a compressed body lasts.
    inflater: Option<Box<Inflater>>,
    /// `--request-timeout`. A watch is silent for as long as nothing changes.
    limit: Option<Duration>,
}

impl Api for Client {
    type Body = ResponseBody;

    async fn authenticate(&self) -> Result<(), Error> {
        if self.authenticator.has_plugin() {
            self.authenticator.credentials().await?;
            self.progress.note();
        }
        Ok(())
    }

    async fn send(&self, mut request: Request) -> Result<Response<ResponseBody>, Error> {
        let credentials = self.authenticator.credentials().await?;
        let path = request.uri().to_string();
        // A proxy that compressed a watch, or a log that is followed, would hold its lines back.
        let is_watch = path.contains("watch=true") || path.contains("follow=true");
        let headers = request.headers_mut();
        headers.insert(header::USER_AGENT, HeaderValue::from_static(net::http::USER_AGENT));
        headers.extend(credentials.authorization.map(|value| (header::AUTHORIZATION, value)));
        // Inside a cluster the network is fast, and there is no kubeconfig in which to turn this off.
        if !self.cluster.is_service_account && !self.cluster.config.disable_compression && !is_watch {
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        // kube panics where the two together are too long for a `Uri`.
        if path.len() + self.cluster.server.path.len() >= usize::from(u16::MAX) - 1 {
            return Err(Error::Unreadable("a version that does not fit in a URL"));
        }
        tracing::debug!("GET {path}");
        let kube = self.kube_for(credentials.identity)?;
        let limit = self.cluster.request_timeout;
        let response = within(limit, kube.send(request.map(Body::from))).await?;
        let response = response.map_err(|error| self.unreachable(&root_of(&error)))?;
        tracing::trace!("{} for {path}", response.status());
        self.has_answered.set(true);
        self.progress.note();
        if response.status() == StatusCode::UNAUTHORIZED {
            self.authenticator.expire();
        }
        let is_gzip = response.headers().get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
        Ok(response.map(|bytes| ResponseBody {
            bytes,
            inflater: is_gzip.then(Box::default),
            limit: limit.filter(|_| !is_watch),
        }))
    }

    async fn next_chunk(&self, body: &mut ResponseBody) -> Result<Option<Bytes>, Error> {
        let damaged = |_| Error::Unreadable("a compressed answer that is damaged");
        loop {
            if let Some(inflater) = &mut body.inflater
                && let Some(inflated) = inflater.next_chunk().map_err(damaged)?
            {
                return Ok(Some(inflated));
            }
            let chunk = within(body.limit, net::http::next_chunk(&mut body.bytes)).await?;
            let chunk = chunk.map_err(|error| Error::CutOff(root_of(&error).to_string()))?;
            self.progress.note();
            match (chunk, &mut body.inflater) {
                (Some(chunk), Some(inflater)) => inflater.feed(chunk),
                (Some(chunk), None) => return Ok(Some(chunk)),
                (None, inflater) => return inflater.take().map_or(Ok(None), |it| it.finish().map_err(damaged)),
            }
        }
    }
}

async fn within<T>(limit: Option<Duration>, step: impl Future<Output = T>) -> Result<T, Error> {
    let Some(limit) = limit else { return Ok(step.await) };
    tokio::time::timeout(limit, step).await.map_err(|_| Error::Silent(limit))
}

/// Showing a `kube::Error` itself would link the error renderer of kube's YAML parser.
fn root_of(error: &kube::Error) -> net::Error {
    match error {
        kube::Error::Service(error) => net::Error::root_of(&**error),
        kube::Error::HyperError(error) => net::Error::root_of(error),
        _ => net::Error::Other("the request could not be sent".into()),
    }
}
