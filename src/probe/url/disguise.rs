//! Finds a secret that a server repeats in another form: escaped, perhaps more than once, or cut short.

use std::ops::Range;

/// Any piece of a secret that is this long gives too much away, and is unlikely to be chance.
const PIECE_BYTES: usize = 12;
const MOST_ESCAPINGS: usize = 4;
const NAMED: [(&[u8], char); 11] = [
    (b"\\n", '\n'),
    (b"\\r", '\r'),
    (b"\\t", '\t'),
    (b"\\\\", '\\'),
    (b"\\\"", '"'),
    (b"\\'", '\''),
    (b"\\/", '/'),
    (b"&amp;", '&'),
    (b"&lt;", '<'),
    (b"&gt;", '>'),
    (b"&quot;", '"'),
];

/// Text with its escapes undone.
pub struct Plain {
    pub bytes: Vec<u8>,
    /// Where each byte, and the end, was in the text.
    offsets: Vec<u32>,
}

impl Plain {
    pub fn of(text: &str) -> Self {
        let mut plain = Plain { bytes: text.into(), offsets: (0..=text.len() as u32).collect() };
        for _ in 0..MOST_ESCAPINGS {
            plain.unescape();
        }
        // A form has + for a space, and a line of a log or of Redis has a space for a line break.
        plain.bytes.iter_mut().filter(|byte| b"+\r\n\t".contains(byte)).for_each(|byte| *byte = b' ');
        plain
    }

    /// In place, since an escape is never shorter than what it stands for.
    fn unescape(&mut self) {
        let (mut from, mut to) = (0, 0);
        while from < self.bytes.len() {
            let offset = self.offsets[from];
            let Some((bytes, length)) = escape(&self.bytes[from..]) else {
                (self.bytes[to], self.offsets[to]) = (self.bytes[from], offset);
                (from, to) = (from + 1, to + 1);
                continue;
            };
            self.bytes[to..to + bytes.len()].copy_from_slice(&bytes);
            self.offsets[to..to + bytes.len()].fill(offset);
            (from, to) = (from + length, to + bytes.len());
        }
        self.offsets[to] = self.offsets[from];
        self.bytes.truncate(to);
        self.offsets.truncate(to + 1);
    }

    /// The places in the text that hold `secret` or a long piece of it. `secret` has its escapes undone too.
    pub fn find(&self, secret: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for piece in secret.windows(secret.len().clamp(1, PIECE_BYTES)) {
            for at in memchr::memmem::find_iter(&self.bytes, piece) {
                let place = self.offsets[at] as usize..self.offsets[at + piece.len()] as usize;
                // A short one with no escape in it may be chance.
                if piece.len() == PIECE_BYTES || place.len() > piece.len() {
                    found.push(place);
                }
            }
        }
        found
    }
}

/// What the escape at the start of `text` stands for, and its length.
fn escape(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    let number = |digits: Range<usize>, radix| u32::from_str_radix(str::from_utf8(text.get(digits)?).ok()?, radix).ok();
    let (character, length) = match text {
        [b'%', ..] => return Some((vec![number(1..3, 16)? as u8], 3)),
        [b'\\', b'x', ..] => return Some((vec![number(2..4, 16)? as u8], 4)),
        [b'\\', b'u', ..] => (char::from_u32(number(2..6, 16)?)?, 6),
        [b'&', b'#', kind, ..] => {
            let end = text.iter().take(10).position(|byte| *byte == b';')?;
            (char::from_u32(if *kind == b'x' { number(3..end, 16) } else { number(2..end, 10) }?)?, end + 1)
        }
        [b'\\' | b'&', ..] => {
            NAMED.iter().find(|(name, _)| text.starts_with(name)).map(|(name, c)| (*c, name.len()))?
        }
        _ => return None,
    };
    Some((character.to_string().into_bytes(), length))
}
