//! A connection on which a protocol sends and receives its messages.

use crate::net::{self, dial::Stream};
use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use hyper_util::rt::TokioIo;
use rustls::{ClientConfig, ClientConnection, pki_types::ServerName};
use std::sync::Arc;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio_rustls::TlsConnector;

/// For all that a server says in one try. The longest real answer, a large replica set's, is a few kilobytes.
pub const MAX_BYTES: usize = 64 << 10;

/// Takes one message from the start of the bytes so far. `None` means that they may yet become one.
pub type Parser<T> = fn(&mut BytesMut) -> Result<Option<T>>;

pub struct Wire {
    link: Link,
    unread: BytesMut,
    received: usize,
}

enum Link {
    Tcp(Box<TokioIo<Stream>>),
    Unix(UnixStream),
}

trait Io: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Io for T {}

impl Link {
    fn tcp(stream: Stream) -> Self {
        Link::Tcp(Box::new(TokioIo::new(stream)))
    }

    fn io(&mut self) -> &mut dyn Io {
        match self {
            Link::Tcp(stream) => stream.as_mut(),
            Link::Unix(stream) => stream,
        }
    }
}

impl Wire {
    pub fn new(tcp: TokioIo<TcpStream>) -> Self {
        Wire { link: Link::tcp(Stream::Http(tcp)), unread: BytesMut::new(), received: 0 }
    }

    pub async fn to_socket(path: &str) -> Result<Self> {
        let stream = UnixStream::connect(path).await.map_err(in_words).context("cannot connect")?;
        Ok(Wire { link: Link::Unix(stream), unread: BytesMut::new(), received: 0 })
    }

    pub fn into_stream(self) -> Result<TokioIo<Stream>> {
        match self.link {
            Link::Tcp(stream) => Ok(*stream),
            Link::Unix(_) => bail!("a Unix socket cannot carry TLS or HTTP here"),
        }
    }

    /// What is unread is dropped, since anyone may have put it there.
    pub async fn secured(self, tls: ClientConfig, host: &str) -> Result<Self> {
        let Stream::Http(tcp) = self.into_stream()?.into_inner() else { bail!("the connection has TLS already") };
        let name = ServerName::try_from(host.to_owned()).ok().context("no certificate can bear the host's name")?;
        let secured = TlsConnector::from(Arc::new(tls)).connect(name, TokioIo::new(tcp)).await.map_err(in_words)?;
        Ok(Wire { link: Link::tcp(secured.into()), unread: BytesMut::new(), received: 0 })
    }

    pub fn tls(&self) -> Option<&ClientConnection> {
        let Link::Tcp(stream) = &self.link else { return None };
        let Stream::Https(secured) = stream.inner() else { return None };
        Some(secured.inner().get_ref().1)
    }

    pub async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.link.io().write_all(bytes).await.map_err(in_words)?;
        Ok(self.link.io().flush().await.map_err(in_words)?)
    }

    pub async fn receive<T>(&mut self, parse: Parser<T>) -> Result<T> {
        loop {
            if let Some(message) = parse(&mut self.unread)? {
                return Ok(message);
            }
            ensure!(self.received < MAX_BYTES, "the answer is longer than the limit of {} KiB", MAX_BYTES >> 10);
            self.unread.reserve(1024);
            match self.link.io().read_buf(&mut self.unread).await.map_err(in_words)? {
                0 if self.unread.is_empty() => bail!("the connection was closed with no answer"),
                0 => bail!("the connection was closed in the middle of an answer"),
                count => self.received += count,
            }
        }
    }

    /// Returns once there are bytes, and leaves them unread.
    pub async fn hear_anything(&mut self) -> Result<()> {
        self.receive(|bytes| Ok(bytes.first().map(|_| ()))).await
    }

    pub fn parse_unread<T>(&mut self, parse: Parser<T>) -> Result<Option<T>> {
        parse(&mut self.unread)
    }

    /// Servers log a TLS connection that ends without notice.
    pub async fn close(mut self) {
        let _ = self.link.io().shutdown().await;
    }
}

fn in_words(error: std::io::Error) -> net::Error {
    net::Error::root_of(&error)
}

/// The error for bytes that cannot be `protocol`'s.
pub fn not(protocol: &str) -> String {
    format!("the answer is not {protocol}; does this port serve another protocol, or differ over TLS?")
}
