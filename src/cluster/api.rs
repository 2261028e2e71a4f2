//! The seam under the watchers. The real server is behind it, or the simulation's.

use super::error::Error;
use bytes::Bytes;

/// As `kube::core::Request` builds it: a path and a query, with no server.
pub type Request = http::Request<Vec<u8>>;

pub trait Api {
    /// Dropping one that has not ended closes its connection.
    type Body;

    /// Gets credentials ready. That has a bound of its own, and is no silence of the server's.
    fn authenticate(&self) -> impl Future<Output = Result<(), Error>> {
        async { Ok(()) }
    }

    fn send(&self, request: Request) -> impl Future<Output = Result<http::Response<Self::Body>, Error>>;

    /// The next bytes of `body`, or `None` at its proper end.
    fn next_chunk(&self, body: &mut Self::Body) -> impl Future<Output = Result<Option<Bytes>, Error>>;
}
