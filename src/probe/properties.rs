//! What must hold of each protocol's parser for any bytes at all. The seeded test and the fuzzer both check these.

use super::wire::{MAX_BYTES, Parser};
use super::{amqp, grpc, mongodb, mysql, postgres, redis};
use crate::net::certificate::{DNS_NAME, Fields};
use bytes::BytesMut;

/// Returns which parsers read a message from `bytes`.
pub fn answers(bytes: &[u8]) -> Vec<&'static str> {
    let _ = postgres::parse_offer(&mut bytes.into());
    if let Some(fields) = Fields::of(bytes) {
        let _ = (fields.common_name(), fields.has_alternative_name(DNS_NAME), fields.channel_binding());
    }
    let read = [
        ("amqp", reads(amqp::parse_method, bytes)),
        ("grpc", grpc::parse_status(bytes).is_ok()),
        ("mongodb", reads(mongodb::parse_reply, bytes)),
        ("mysql", reads(mysql::parse_greeting, bytes)),
        ("postgres", reads(postgres::parse_message, bytes)),
        ("redis", reads(redis::parse_reply, bytes)),
    ];
    read.into_iter().filter_map(|(name, has_read)| has_read.then_some(name)).collect()
}

/// No declared length is reserved, and it makes no difference whether the bytes come at once or one by one.
fn reads<T>(parse: Parser<T>, bytes: &[u8]) -> bool {
    let state = |buffer: &mut BytesMut| {
        let state = parse(buffer).map(|message| message.is_some()).ok();
        assert!(buffer.capacity() <= 4 * MAX_BYTES.max(bytes.len()), "{bytes:?}");
        state
    };
    let (at_once, mut buffer) = (state(&mut bytes.into()), BytesMut::new());
    let mut each = bytes.iter().map(|byte| {
        buffer.extend([byte]);
        state(&mut buffer)
    });
    assert_eq!(each.find(|state| *state != Some(false)).unwrap_or(Some(false)), at_once, "{bytes:?}");
    at_once == Some(true)
}

#[cfg(test)]
mod tests {
    use super::answers;

    fn samples() -> [(&'static str, Vec<u8>); 6] {
        let hello = bson::rawdoc! {"isWritablePrimary": true, "primary": "a", "hosts": ["a"]}.into_bytes();
        let head = [21 + hello.len() as u32, 7, 1, 2013, 0].map(u32::to_le_bytes).concat();
        [
            ("amqp", b"\x01\0\0\0\0\0\x06\0\x0a\0\x0a\0\x09\xce".into()),
            ("grpc", b"\0\0\0\0\x02\x08\x01".into()),
            ("mongodb", [&head[..], &[0], &hello].concat()),
            ("mysql", b"\x14\0\0\0\x0a9.6\0\x01\0\0\0saltsalt\0\xff\xff".into()),
            ("postgres", b"R\0\0\0\x0c\0\0\0\x05salt".into()),
            ("redis", b"*2\r\n+PONG\r\n*1\r\n$2\r\nab\r\n".into()),
        ]
    }

    #[test]
    fn each_protocol_reads_its_own_answer_and_no_part_of_it() {
        for (name, sample) in samples() {
            assert_eq!(answers(&sample), [name]);
            assert!((0..sample.len()).all(|length| answers(&sample[..length]).is_empty()), "{name}");
        }
    }

    #[test]
    fn damaged_answers_are_read_or_refused_alike_however_they_arrive() {
        let (mut dice, mut read) = (fastrand::Rng::with_seed(14), 0);
        for (_, mut sample) in samples().into_iter().cycle().take(12_000) {
            for _ in 0..dice.usize(1..4) {
                let (at, any) = (dice.usize(..sample.len()), dice.u8(..));
                sample[at] = dice.choice([0, 1, 0x7f, 0xff, any]).unwrap();
            }
            read += answers(&sample).len();
        }
        assert!(read > 1000, "only {read} were read, so the damage is too heavy to test much");
    }
}
