//! Inflates a body as it arrives. A chunk can stand for a thousand times its size, so it is inflated a little at a time.

use bytes::{Buf, Bytes};
use flate2::write::GzDecoder;
use std::io::{self, Write};

pub struct Inflater {
    decoder: GzDecoder<Vec<u8>>,
    unread: Bytes,
}

impl Default for Inflater {
    fn default() -> Self {
        Inflater { decoder: GzDecoder::new(Vec::new()), unread: Bytes::new() }
    }
}

impl Inflater {
    /// To be called once [`next_chunk`](Self::next_chunk) has nothing more.
    pub fn feed(&mut self, chunk: Bytes) {
        self.unread = chunk;
    }

    pub fn next_chunk(&mut self) -> io::Result<Option<Bytes>> {
        while self.decoder.get_ref().is_empty() && !self.unread.is_empty() {
            match self.decoder.write(&self.unread)? {
                0 => return Err(io::Error::other("bytes follow the end of the compressed body")),
                taken => self.unread.advance(taken),
            }
        }
        Ok(self.take())
    }

    /// The last bytes. A body that was cut short or damaged is an error.
    pub fn finish(mut self) -> io::Result<Option<Bytes>> {
        self.decoder.try_finish()?;
        Ok(self.take())
    }

    fn take(&mut self) -> Option<Bytes> {
        Some(std::mem::take(self.decoder.get_mut())).filter(|bytes| !bytes.is_empty()).map(Bytes::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::{Compression, write::GzEncoder};

    fn inflate(compressed: &[u8], chunk_size: usize) -> io::Result<Vec<Bytes>> {
        let (mut inflater, mut chunks) = (Inflater::default(), Vec::new());
        for chunk in compressed.chunks(chunk_size) {
            inflater.feed(Bytes::copy_from_slice(chunk));
            while let Some(chunk) = inflater.next_chunk()? {
                chunks.push(chunk);
            }
        }
        chunks.extend(inflater.finish()?);
        Ok(chunks)
    }

    #[test]
    fn a_body_comes_out_whole_in_small_chunks_or_is_an_error() {
        let (plain, mut encoder) = (b"{\"a\": 1} ".repeat(100_000), GzEncoder::new(Vec::new(), Compression::best()));
        encoder.write_all(&plain).unwrap();
        let compressed = encoder.finish().unwrap();
        for chunk_size in [1, 7, compressed.len()] {
            let chunks = inflate(&compressed, chunk_size).unwrap();
            assert!(chunks.concat() == plain && chunks.iter().all(|chunk| chunk.len() <= 128 << 10));
        }
        for length in [0, 5, compressed.len() / 2, compressed.len() - 1] {
            assert!(inflate(&compressed[..length], 100).is_err(), "{length}");
        }
        assert!(inflate(&[&compressed[..], b"more"].concat(), 100).is_err() && inflate(&plain, 100).is_err());
    }
}
