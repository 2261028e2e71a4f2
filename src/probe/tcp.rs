//! `tcp://`: holds when a connection opens.

use crate::model::{url::Url, verdict::Verdict};
use crate::net::dial;
use anyhow::Result;
use std::time::Duration;

pub async fn probe(url: &Url, timeout: Duration) -> Result<Verdict> {
    dial::connect(url.uri(), timeout).await?;
    Ok(Verdict::ready("connected"))
}
