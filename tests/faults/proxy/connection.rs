//! Serves one connection. Returning an error drops it with no farewell from TLS or HTTP.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use rustls::{ServerConnection, StreamOwned};
use ureq::Body;

use super::{Fault, Mishap, Request, Shared};
use crate::support::read_request_head;

const DRIP_INTERVAL: Duration = Duration::from_millis(200);

/// What reaches an open watch, from the server or from the test, in order.
pub(super) enum Relayed {
    Event(String),
    Mishap(Mishap),
}

struct Connection<'a> {
    stream: StreamOwned<ServerConnection, TcpStream>,
    shared: &'a Shared,
}

pub(super) fn serve(stream: TcpStream, shared: &Shared) -> io::Result<()> {
    let connected_at = Instant::now();
    stream.set_nodelay(true)?;
    let stream = StreamOwned::new(ServerConnection::new(shared.tls.clone()).unwrap(), stream);
    let mut connection = Connection { stream, shared };
    loop {
        let request = Request::parse(&read_request_head(&mut connection.stream)?, connected_at);
        connection.answer(request)?;
    }
}

fn hang_up() -> io::Result<()> {
    Err(io::ErrorKind::ConnectionAborted.into())
}

impl Connection<'_> {
    fn answer(&mut self, mut request: Request) -> io::Result<()> {
        let fault = self.shared.admit(&request);
        match &fault {
            Some(Fault::Answer { code, headers, body }) => self.send_whole(*code, headers, body),
            Some(Fault::Hang) => self.fall_silent(),
            Some(Fault::HangUp) => hang_up(),
            Some(Fault::Stall(text)) => self.send_head(200, "").and(self.send(text)).and_then(|()| self.fall_silent()),
            Some(Fault::Drip) => self.send_for_ever(" ", DRIP_INTERVAL),
            Some(Fault::Flood(text)) => self.send_for_ever(text, Duration::ZERO),
            Some(Fault::Rewrite(rewrite)) => {
                rewrite(&mut request);
                self.forward(&request, None)
            }
            _ => self.forward(&request, fault),
        }
    }

    fn forward(&mut self, request: &Request, fault: Option<Fault>) -> io::Result<()> {
        let (head, body) = self.shared.upstream.get(request)?.into_parts();
        let code = head.status.as_u16();
        if request.is_watch() && code == 200 {
            return self.relay_watch(request.last_segment(), body);
        }
        let retry_after = head.headers.get("retry-after").and_then(|value| value.to_str().ok());
        let headers = retry_after.map(|value| format!("Retry-After: {value}\r\n")).unwrap_or_default();
        let mut text = String::new();
        body.into_reader().read_to_string(&mut text)?;
        match fault {
            Some(Fault::Edit(edit)) => text = edit(text),
            Some(Fault::Late(delay)) => std::thread::sleep(delay),
            Some(Fault::Hold(latch)) => latch.hold(),
            Some(Fault::Unfinished) => return self.send_head(code, &headers).and(self.send(text)).and(hang_up()),
            _ => {}
        }
        self.send_whole(code, &headers, &text)
    }

    fn relay_watch(&mut self, resource: &str, body: Body) -> io::Result<()> {
        let (sender, queue) = mpsc::channel();
        self.send_head(200, "")?;
        self.shared.state().open_watches.push((resource.to_owned(), sender.clone()));
        std::thread::spawn(move || queue_events(body, &sender));
        let mut queue = queue.into_iter();
        let mishap = loop {
            match queue.next().unwrap() {
                Relayed::Event(event) => self.send(event + "\n")?,
                Relayed::Mishap(mishap) => break mishap,
            }
        };
        let mut half_an_event = || match queue.next() {
            Some(Relayed::Event(event)) => Ok(event.as_bytes()[..event.len() / 2].to_vec()),
            _ => Err(io::ErrorKind::UnexpectedEof),
        };
        match mishap {
            Mishap::End => self.send_end(),
            Mishap::Cut => hang_up(),
            Mishap::CutMidEvent => self.send(half_an_event()?).and(hang_up()),
            Mishap::EndMidEvent => self.send(half_an_event()?).and(self.send_end()),
            Mishap::Silence => self.fall_silent(),
            Mishap::Send(text) => self.send(text).and_then(|()| self.fall_silent()),
        }
    }

    fn fall_silent(&mut self) -> io::Result<()> {
        io::copy(&mut self.stream, &mut io::sink()).and(hang_up())
    }

    fn send_for_ever(&mut self, text: &str, interval: Duration) -> io::Result<()> {
        self.send_head(200, "")?;
        loop {
            self.send(text)?;
            std::thread::sleep(interval);
        }
    }

    fn send_whole(&mut self, code: u16, headers: &str, body: &str) -> io::Result<()> {
        self.send_head(code, headers)?;
        if !body.is_empty() {
            self.send(body)?;
        }
        self.send_end()
    }

    fn send_head(&mut self, code: u16, headers: &str) -> io::Result<()> {
        let fixed = "Content-Type: application/json\r\nTransfer-Encoding: chunked\r\n";
        self.write(format!("HTTP/1.1 {code} Proxied\r\n{fixed}{headers}\r\n").as_bytes())
    }

    fn send(&mut self, chunk: impl AsRef<[u8]>) -> io::Result<()> {
        let chunk = chunk.as_ref();
        self.write(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())
    }

    fn send_end(&mut self) -> io::Result<()> {
        self.send("")
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes).and_then(|()| self.stream.flush())
    }
}

/// Ends the relayed watch in the way that the server ends its own.
fn queue_events(body: Body, queue: &Sender<Relayed>) {
    let mut events = BufReader::new(body.into_reader()).lines();
    let is_clean = events.all(|event| event.is_ok_and(|event| queue.send(Relayed::Event(event)).is_ok()));
    let _ = queue.send(Relayed::Mishap(if is_clean { Mishap::End } else { Mishap::Cut }));
}
