//! What JSON would take in memory once it is decoded, told from its text alone.
//!
//! It can be a hundred times the text: `{"a":0}` is 7 bytes, and a map of 700. The sizes are those of serde_json's
//! `Value` under glibc's allocator.

/// A `Value` in a list.
const SLOT: usize = 32;
/// The least that is allocated, and what the allocator adds to each allocation.
const SMALLEST: usize = 32;
const OVERHEAD: usize = 16;
/// A map is a B-tree. Its first node has room for eleven entries, and later ones are about half full.
const NODE: usize = 640;
const ENTRIES_IN_A_NODE: u32 = 11;
const LATER_ENTRY: usize = 112;

/// An entry whose value is a short string, besides the text of its name.
pub const MARKED_ENTRY: usize = LATER_ENTRY + 2 * SMALLEST;
/// No text weighs more than this for each of its bytes. The worst is `{"":{"":…}}`.
pub const MOST_FOR_A_BYTE: usize = 140;

/// Text that is not JSON gets a weight too, which means nothing.
pub fn of(text: &str) -> usize {
    // How many entries each map that is open has so far.
    let mut open_maps: Vec<u32> = Vec::new();
    let (mut weight, mut rest) = (0, text.as_bytes());
    while let [byte, after @ ..] = rest {
        rest = after;
        match byte {
            b'"' => {
                let length = string_length(rest);
                weight += SMALLEST.max(length + OVERHEAD);
                rest = rest.get(length + 1..).unwrap_or_default();
            }
            b'[' => weight += OVERHEAD + SLOT,
            b',' => weight += SLOT,
            b'{' => open_maps.push(0),
            b'}' => _ = open_maps.pop(),
            b':' if let Some(entries) = open_maps.last_mut() => {
                *entries += 1;
                // Each entry but the first follows a comma, and has no slot.
                weight = match *entries {
                    1 => weight + NODE,
                    ..=ENTRIES_IN_A_NODE => weight.saturating_sub(SLOT),
                    entry if entry == ENTRIES_IN_A_NODE + 1 => weight + 2 * NODE + LATER_ENTRY - SLOT,
                    _ => weight + LATER_ENTRY - SLOT,
                };
            }
            _ => {}
        }
    }
    weight
}

/// Up to the first quote that is not escaped.
fn string_length(text: &[u8]) -> usize {
    let is_escaped = |quote: usize| text[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', text).find(|quote| !is_escaped(*quote)).unwrap_or(text.len())
}
