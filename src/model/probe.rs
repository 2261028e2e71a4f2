//! A URL target as it was written. `probe::url` reads it, and expands its references for each try.

use std::fmt;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub url: Template,
    /// The URL without its secrets.
    pub shown: String,
    /// `None` if a reference gives it.
    pub scheme: Option<Scheme>,
    pub options: Options,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protocol {
    Tcp,
    Http,
    Postgres,
    MySql,
    Redis,
    MongoDb,
    Amqp,
    Grpc,
    Dns,
    File,
    Unix,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scheme {
    pub name: &'static str,
    pub protocol: Protocol,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Options {
    pub headers: Vec<Header>,
    pub follow_redirects: bool,
    pub tls: TlsOptions,
    /// The target's `minObjects`.
    pub min_addresses: Option<usize>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TlsOptions {
    pub ca_file: Option<String>,
    pub cert_file: Option<String>,
    pub key_file: Option<String>,
    pub insecure: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Header {
    pub name: String,
    pub value: Template,
    /// The whole header, without its secrets.
    pub shown: String,
}

/// Text with a mark in the place of each of its references.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Template {
    pub text: String,
    pub references: Vec<Reference>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Variable(String),
    File(String),
}

impl TlsOptions {
    pub fn is_set(&self) -> bool {
        *self != TlsOptions::default()
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.shown)
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reference::Variable(name) => write!(out, "${{{name}}}"),
            Reference::File(path) => write!(out, "${{file:{path}}}"),
        }
    }
}
