//! Each probe against the real server, which the test starts on loopback. Run by `scripts/test --servers`.

#[path = "../support/mod.rs"]
mod support;

mod amqp;
mod grpc;
mod http;
mod mongodb;
mod mysql;
mod postgres;
mod redis;
mod server;
