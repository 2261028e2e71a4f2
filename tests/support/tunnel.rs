//! An HTTP proxy on loopback.

use std::io::{self, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

use super::read_request_head;

/// An HTTP proxy that refuses `refusals` tunnels and leads the rest to `goal`. Returns its URL and the requests' heads.
pub fn start_tunnel(goal: SocketAddr, refusals: usize) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, heads) = mpsc::channel();
    std::thread::spawn(move || {
        for (number, mut near) in listener.incoming().flatten().enumerate() {
            let Ok(head) = read_request_head(&mut BufReader::new(&near)) else { continue };
            let _ = sender.send(head);
            if number < refusals {
                let _ = near.write_all(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n");
            } else if let (Ok(far), Ok(())) = (TcpStream::connect(goal), near.write_all(b"HTTP/1.1 200 OK\r\n\r\n")) {
                splice(near, far);
            }
        }
    });
    (url, heads)
}

/// Copies both ways in the background, until either side closes.
pub fn splice(near: TcpStream, far: TcpStream) {
    for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
        std::thread::spawn(move || io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Both)));
    }
}
