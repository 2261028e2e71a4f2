//! `mongodb://`: holds when the server is a primary or knows of one, and takes the login if there is a password.

mod message;
mod scram;

pub use message::parse_reply;

use super::attempt::Attempt;
use super::wire::{self, Wire};
use crate::model::verdict::Verdict;
use anyhow::{Context, Result, bail, ensure};
use bson::rawdoc;
use message::Reply;

pub async fn converse(wire: &mut Wire, attempt: &Attempt<'_>) -> Result<Verdict> {
    let given = &attempt.request.connection;
    let (login, database) =
        (given.user.as_ref().zip(given.password.as_ref()), given.database.as_deref().unwrap_or("admin"));
    // Every version answers to this name, and only newer ones to `hello`.
    let hello = match login {
        Some((user, _)) => rawdoc! {"isMaster": 1, "saslSupportedMechs": format!("{database}.{user}"), "$db": "admin"},
        None => rawdoc! {"isMaster": 1, "$db": "admin"},
    };
    let hello = message::ask(wire, hello).await?;
    let role = role(&hello, attempt)?;
    let Some((user, password)) = login else {
        let unchecked = if given.user.is_some() { "; with no password, the login was not tried" } else { "" };
        return Ok(Verdict::ready(format!("{role}{unchecked}")));
    };
    let offered = hello.field("saslSupportedMechs").and_then(|list| list.as_array());
    let has_sha_256 = offered.into_iter().flatten().flatten().any(|name| name.as_str() == Some(scram::SHA_256));
    let mechanism = given.mechanism.unwrap_or(if has_sha_256 { scram::SHA_256 } else { scram::SHA_1 });
    let logged_in = scram::log_in(wire, mechanism, database, user, password).await;
    attempt.is_logged.set(logged_in.is_err());
    logged_in.context("the login was refused")?;
    Ok(Verdict::ready(format!("logged in; {role}")))
}

fn role(hello: &Reply, attempt: &Attempt) -> Result<&'static str> {
    ensure!(hello.field("ismaster").is_some(), wire::not("MongoDB"));
    ensure!(hello.field("isreplicaset").is_none(), "its replica set has not been initiated");
    if let Some(wanted) = attempt.url.parameter("replicaSet").filter(|name| !name.is_empty()) {
        ensure!(hello.text("setName") == Some(&wanted), "it is not in the replica set {wanted}");
    }
    // One that has just been elected names itself before it takes writes.
    let knows_primary = hello.text("primary").is_some_and(|primary| Some(primary) != hello.text("me"));
    match (hello.is_true("ismaster"), knows_primary) {
        (true, _) => Ok("it is a primary"),
        _ if attempt.request.connection.needs_primary => bail!("it is not the primary, which directConnection needs"),
        (false, true) => Ok("it knows of a primary"),
        (false, false) => bail!("its replica set has no primary"),
    }
}
