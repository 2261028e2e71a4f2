//! Finds a secret that a server repeats in another form: escaped, perhaps more than once, or cut short.

use std::{collections::BTreeSet, ops::Range};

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

/// What to look for.
#[derive(Clone, Default)]
pub struct Pieces {
    long: BTreeSet<[u8; PIECE_BYTES]>,
    /// Whole secrets that are shorter than a piece.
    short: BTreeSet<Vec<u8>>,
}

impl Pieces {
    /// A secret may itself have what looks like an escape, which is undone along with the real ones.
    pub fn add(&mut self, secret: &str) {
        each_form(secret, |Plain { bytes, .. }| match bytes.len() {
            0 => {}
            1..PIECE_BYTES => _ = self.short.insert(bytes.clone()),
            _ => self.long.extend(bytes.array_windows()),
        });
    }

    /// In order. They may overlap.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        if self.long.is_empty() && self.short.is_empty() {
            return places;
        }
        each_form(text, |plain| {
            let place = |at: usize, length: usize| plain.offsets[at] as usize..plain.offsets[at + length] as usize;
            let long = plain.bytes.array_windows().enumerate().filter(|(_, piece)| self.long.contains(*piece));
            places.extend(long.map(|(at, _)| place(at, PIECE_BYTES)));
            for secret in &self.short {
                let found = memchr::memmem::find_iter(&plain.bytes, secret).map(|at| place(at, secret.len()));
                // With no escape in it, it may be chance.
                places.extend(found.filter(|place| place.len() > secret.len()));
            }
        });
        places.sort_by_key(|place| place.start);
        places
    }
}

/// As it is, and after each round of undoing escapes.
fn each_form(text: &str, mut visit: impl FnMut(&Plain)) {
    let mut plain = Plain::of(text);
    for _ in 0..=MOST_ESCAPINGS {
        visit(&plain);
        if !plain.unescape() {
            return;
        }
    }
}

/// Text with some of its escapes undone.
struct Plain {
    bytes: Vec<u8>,
    /// Where each byte, and the end, was in the text.
    offsets: Vec<u32>,
}

impl Plain {
    fn of(text: &str) -> Self {
        let mut plain = Plain { bytes: text.into(), offsets: (0..=text.len() as u32).collect() };
        plain.level_spaces();
        plain
    }

    /// A form has + for a space, and a line of a log or of Redis has a space for a line break.
    fn level_spaces(&mut self) {
        self.bytes.iter_mut().filter(|byte| b"+\r\n\t".contains(byte)).for_each(|byte| *byte = b' ');
    }

    /// In place, since an escape is never shorter than what it stands for. Returns whether there was one.
    fn unescape(&mut self) -> bool {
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
        self.level_spaces();
        to < from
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
