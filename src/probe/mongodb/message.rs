//! MongoDB's commands and replies, each one document in an OP_MSG.

use crate::probe::wire::{self, Wire};
use anyhow::{Context, Result, bail, ensure};
use bson::{RawBsonRef, RawDocumentBuf};
use bytes::{Buf, BytesMut};

const OP_MSG: u32 = 2013;
const REQUEST_ID: u32 = 1;
/// The length, two ids, the operation, the flags, and a byte that says that one document follows.
const HEAD_BYTES: usize = 21;

pub struct Reply(RawDocumentBuf);

impl Reply {
    pub fn field(&self, name: &str) -> Option<RawBsonRef<'_>> {
        self.0.get(name).ok().flatten()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.field(name)?.as_str()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.field(name).and_then(RawBsonRef::as_bool) == Some(true)
    }
}

pub async fn ask(wire: &mut Wire, command: RawDocumentBuf) -> Result<Reply> {
    let head =
        [(HEAD_BYTES + command.as_bytes().len()) as u32, REQUEST_ID, 0, OP_MSG, 0].map(u32::to_le_bytes).concat();
    wire.send(&[&head[..], &[0], command.as_bytes()].concat()).await?;
    let reply = wire.receive(parse_reply).await?;
    match reply.text("errmsg") {
        Some(error) => bail!("{error}"),
        None => Ok(reply),
    }
}

pub fn parse_reply(bytes: &mut BytesMut) -> Result<Option<Reply>> {
    let word = |at: usize| bytes.get(4 * at..)?.first_chunk().copied().map(u32::from_le_bytes);
    let Some(length) = word(0).map(|length| length as usize) else { return Ok(None) };
    ensure!((HEAD_BYTES..wire::MAX_BYTES).contains(&length), wire::not("MongoDB"));
    let Some(document) = bytes.get(HEAD_BYTES..length) else { return Ok(None) };
    ensure!(word(2) == Some(REQUEST_ID) && word(3) == Some(OP_MSG), wire::not("MongoDB"));
    let reply = RawDocumentBuf::from_bytes(document.to_vec()).ok().with_context(|| wire::not("MongoDB"))?;
    bytes.advance(length);
    Ok(Some(Reply(reply)))
}
