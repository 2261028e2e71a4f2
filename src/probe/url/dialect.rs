//! Rewrites the connection strings of drivers as URLs. The marks of references keep their order, and no error repeats
//! any of the text.

use super::template::MARK;
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(MARK as u8).remove(b'-').remove(b'.').remove(b'_');
const ESCAPED_IN_A_VALUE: &AsciiSet = &ESCAPED.remove(b'/').remove(b',');
const FIRST_KEYWORDS: [&str; 9] =
    ["host", "hostaddr", "port", "dbname", "user", "password", "sslmode", "application_name", "connect_timeout"];

/// Whether a word of a command line is one, though it has no `://`. A lone `host=db` is more likely a piece of one that
/// lacked its quotes.
pub fn is_connection_string(word: &str) -> bool {
    word.starts_with("jdbc:") || go_address(word).is_some() || has_keywords(word) && word.contains(' ')
}

/// libpq's keywords as one word again, if they came as several.
pub fn join_keywords(words: &[String]) -> Option<String> {
    let [first, _, ..] = words else { return None };
    let quoted = |word: &String| match word.split_once('=') {
        Some((key, value)) => format!("{key}='{}'", value.replace('\\', "\\\\").replace('\'', "\\'")),
        None => word.clone(),
    };
    (has_keywords(first) && !first.contains(' ')).then(|| words.iter().map(quoted).collect::<Vec<String>>().join(" "))
}

/// The scheme that we know a driver's by. An application's own DATABASE_URL often names its driver.
pub fn usual_scheme(scheme: &str) -> &str {
    match scheme.split_once('+').map_or(scheme, |(name, _)| name) {
        "mysql" | "mysql2" | "mariadb" => "mysql",
        "pgsql" | "postgis" => "postgres",
        name @ ("postgres" | "postgresql") => name,
        _ if scheme == "valkey" => "redis",
        _ if scheme == "valkeys" => "rediss",
        _ => scheme,
    }
}

/// Any other text comes back as it is.
pub fn as_url(text: &str) -> Result<String> {
    if has_keywords(text) {
        return from_keywords(text);
    }
    if let Some(address) = go_address(text) {
        return from_go(text, address);
    }
    let url = text.strip_prefix("jdbc:").and_then(from_jdbc).unwrap_or_else(|| text.to_owned());
    match url.split_once("://") {
        Some((scheme, rest)) if matches!(usual_scheme(&scheme.to_lowercase()), "postgres" | "postgresql" | "mysql") => {
            Ok(format!("{scheme}://{}", with_marks_escaped(rest)))
        }
        _ => Ok(url),
    }
}

/// libpq knows no fragment, and reads up to the first `@` as credentials, `?` and all.
fn with_marks_escaped(address: &str) -> String {
    let address = address.replace('#', "%23");
    let Some((credentials, rest)) = address.split_once('@') else { return address };
    let Some((before, after)) = credentials.split_once('?') else { return address };
    let Some((_, password)) = before.split_once(':') else { return address };
    // As in `db:5432?user=me@corp`.
    let is_a_query = password.parse::<u16>().is_ok() && after.contains('=');
    if is_a_query || credentials.contains('/') {
        address
    } else {
        format!("{}@{rest}", credentials.replace('?', "%3F"))
    }
}

fn from_jdbc(text: &str) -> Option<String> {
    let (schemes, rest) = text.split_once("://")?;
    // A second word, as in `mysql:loadbalance`, says how to choose among the hosts.
    let scheme = schemes.split(':').next()?;
    let has = |pair: &str| rest.to_lowercase().split(['?', '&']).any(|it| it.starts_with(pair));
    // These two drivers verify the server where libpq and MySQL's would only encrypt.
    let verifies = match scheme {
        "postgresql" => has("ssl=true") && !has("sslfactory=org.postgresql.ssl.nonvalidating"),
        "mariadb" => has("usessl=true"),
        _ => false,
    };
    Some(format!("{scheme}://{rest}{}", if verifies && !has("sslmode=") { "&sslmode=verify-full" } else { "" }))
}

/// Where `tcp(` or `unix(` begins, in `user:password@tcp(host:port)/database`.
fn go_address(text: &str) -> Option<usize> {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme).filter(|scheme| !scheme.contains([':', '@', '(']));
    if scheme.is_some_and(|scheme| usual_scheme(scheme) != "mysql") {
        return None;
    }
    let at = text.rfind("tcp(").max(text.rfind("unix("))?;
    (at == 0 || text[..at].ends_with('@') || text[..at].ends_with("://")).then_some(at)
}

fn from_go(text: &str, at: usize) -> Result<String> {
    let (start, rest) = text.split_at(at);
    let (address, rest) = rest.split_once(')').context("the ( after tcp or unix is not closed")?;
    let address = match address.strip_prefix("unix(") {
        Some(path) => escape(path, ESCAPED),
        None => address.trim_start_matches("tcp(").to_owned(),
    };
    // With a scheme, it is escaped as any URL is.
    let start = match start.strip_suffix('@').map(|it| it.split_once(':').unwrap_or((it, ""))) {
        _ if start.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(':')) => start.to_owned(),
        Some((user, "")) => format!("mysql://{}@", escape(user, ESCAPED)),
        Some((user, password)) => format!("mysql://{}:{}@", escape(user, ESCAPED), escape(password, ESCAPED)),
        None => "mysql://".into(),
    };
    // Go's driver uses no TLS unless it is told to.
    let tls = match rest.split_once('?') {
        Some((_, query)) if query.contains("tls") => "",
        Some(_) => "&tls=false",
        None => "?tls=false",
    };
    Ok(format!("{start}{address}{rest}{tls}"))
}

fn has_keywords(text: &str) -> bool {
    text.split_once('=').is_some_and(|(key, _)| FIRST_KEYWORDS.contains(&key.trim()))
}

/// libpq's `host=db password='a b'`.
fn from_keywords(text: &str) -> Result<String> {
    const MALFORMED: &str = "a connection string is KEY=VALUE KEY=VALUE, with ' around a value that has a space";
    let (mut rest, mut pairs) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let (key, after) = rest.split_once('=').context(MALFORMED)?;
        let (key, after) = (key.trim_end(), after.trim_start());
        ensure!(key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), MALFORMED);
        let is_quoted = after.starts_with('\'');
        let (mut chars, mut value) = (after[usize::from(is_quoted)..].chars(), String::new());
        loop {
            match chars.next() {
                Some('\\') => value.extend(chars.next()),
                Some('\'') if is_quoted => break,
                Some(c) if is_quoted || !c.is_whitespace() => value.push(c),
                None if is_quoted => bail!(MALFORMED),
                _ => break,
            }
        }
        pairs.push(format!("{key}={}", escape(&value, ESCAPED_IN_A_VALUE)));
        rest = chars.as_str().trim_start();
    }
    Ok(format!("postgres://?{}", pairs.join("&")))
}

fn escape(text: &str, set: &'static AsciiSet) -> String {
    utf8_percent_encode(text, set).to_string()
}
