//! A connection on which a protocol sends and receives its messages.

use crate::net::{self, dial::Stream};
use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use hyper_util::rt::TokioIo;
use rustls::{ClientConfig, pki_types::ServerName};
use std::sync::Arc;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

/// For all that a server says in one try. The longest real answer, a large replica set's, is a few kilobytes.
pub const MAX_BYTES: usize = 64 << 10;

/// Takes one message from the start of the bytes so far. `None` means that they may yet become one.
pub type Parser<T> = fn(&mut BytesMut) -> Result<Option<T>>;

pub struct Wire {
    pub stream: TokioIo<Stream>,
    unread: BytesMut,
    received: usize,
}

impl Wire {
    pub fn new(tcp: TokioIo<TcpStream>) -> Self {
        Wire { stream: TokioIo::new(Stream::Http(tcp)), unread: BytesMut::new(), received: 0 }
    }

    pub async fn secured(self, tls: ClientConfig, host: &str) -> Result<Self> {
        let Stream::Http(tcp) = self.stream.into_inner() else { bail!("the connection has TLS already") };
        let name = ServerName::try_from(host.to_owned()).ok().context("no certificate can bear the host's name")?;
        let secured = TlsConnector::from(Arc::new(tls)).connect(name, TokioIo::new(tcp)).await.map_err(in_words)?;
        Ok(Wire { stream: TokioIo::new(secured.into()), ..self })
    }

    pub async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes).await.map_err(in_words)?;
        Ok(self.stream.flush().await.map_err(in_words)?)
    }

    pub async fn receive<T>(&mut self, parse: Parser<T>) -> Result<T> {
        loop {
            if let Some(message) = parse(&mut self.unread)? {
                return Ok(message);
            }
            ensure!(self.received < MAX_BYTES, "the answer is longer than the limit of {} KiB", MAX_BYTES >> 10);
            self.unread.reserve(1024);
            match self.stream.read_buf(&mut self.unread).await.map_err(in_words)? {
                0 if self.unread.is_empty() => bail!("the connection was closed with no answer"),
                0 => bail!("the connection was closed in the middle of an answer"),
                count => self.received += count,
            }
        }
    }

    /// Servers log a TLS connection that ends without notice.
    pub async fn close(mut self) {
        let _ = self.stream.shutdown().await;
    }
}

fn in_words(error: std::io::Error) -> net::Error {
    net::Error::root_of(&error)
}

/// The error for bytes that cannot be `protocol`'s.
pub fn not(protocol: &str) -> String {
    format!("the answer is not {protocol}; does this port serve another protocol, or differ over TLS?")
}
