//! Durations, booleans and other single values.

use crate::model::check::MinReplicas;
use crate::model::names::is_dns_subdomain;
use crate::model::selector::MAX_BYTES as MAX_SELECTOR_BYTES;
use crate::model::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use std::time::Duration;

/// Longer than any wait, and short enough to add to a clock.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

pub fn duration(text: &str) -> Result<Duration> {
    // In lower case, or `5M` would be five months.
    let unit = if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') { "s" } else { "" };
    let parsed = humantime::parse_duration(&format!("{}{unit}", text.to_lowercase())).ok();
    let parsed = parsed.with_context(|| format!("{} is not a duration such as 90, 90s, 1.5m or 1h30m", quote(text)))?;
    ensure!(parsed <= LONGEST, "{} is more than ten years", quote(text));
    Ok(parsed)
}

/// A duration, or `None` for `never`.
pub fn timeout(text: &str) -> Result<Option<Duration>> {
    match crate::model::text::nearest(text, ["never"]) {
        Some(never) if text.eq_ignore_ascii_case(never) => Ok(None),
        Some(never) => bail!("{} is not a duration: did you mean {never}?", quote(text)),
        // kubectl's way to wait for a week.
        None if text.starts_with('-') => bail!("{} is negative: for no deadline, write never", quote(text)),
        None => duration(text).map(Some),
    }
}

pub fn boolean(text: &str) -> Result<bool> {
    let (yes, no) = (|word| (word, true), |word| (word, false));
    choice(text, &[yes("true"), no("false"), yes("yes"), no("no"), yes("on"), no("off"), yes("1"), no("0")])
}

/// The value whose word is `text`, in any case.
pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| *value).with_context(|| {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        format!("{} is not known: {}", quote(text), suggest(text, &words))
    })
}

pub fn positive(text: &str) -> Result<u32> {
    text.parse()
        .ok()
        .filter(|number| *number > 0)
        .with_context(|| format!("{} is not a whole number above 0", quote(text)))
}

pub fn min_replicas(text: &str) -> Result<MinReplicas> {
    let Some(percent) = text.strip_suffix('%') else { return positive(text).map(MinReplicas::Count) };
    let percent = positive(percent.trim())?;
    ensure!(percent <= 100, "{percent}% is more than 100%");
    Ok(MinReplicas::Percent(percent))
}

pub fn namespace(text: &str) -> Result<String> {
    let is_valid = |name: &str| name.len() <= 63 && !name.contains('.') && is_dns_subdomain(name);
    if !is_valid(text) && is_valid(&text.to_lowercase()) {
        bail!("{} is not a namespace's name: did you mean {}?", quote(text), text.to_lowercase());
    }
    ensure!(is_valid(text), "{} is not a namespace's name: use at most 63 of a-z, 0-9 and '-'", quote(text));
    Ok(text.to_owned())
}

/// Which fields can be selected is the server's to say; only the form is checked here.
pub fn field_selector(text: &str) -> Result<String> {
    ensure!(text.len() <= MAX_SELECTOR_BYTES, "it is over {MAX_SELECTOR_BYTES} bytes");
    let mut escaped = false;
    let between_terms = |c: char| !std::mem::replace(&mut escaped, c == '\\') && c == ',';
    let terms = text.split(between_terms).map(|term| {
        let parts = ["!=", "==", "="].into_iter().find_map(|operator| Some((term.split_once(operator)?, operator)));
        let is_field =
            |field: &str| !field.is_empty() && field.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        match parts {
            Some(((field, value), operator)) if is_field(field.trim()) => {
                Ok(format!("{}{}{}", field.trim(), if operator == "!=" { "!=" } else { "=" }, value.trim()))
            }
            _ => bail!("cannot read {}: write field=value or field!=value", quote(term)),
        }
    });
    Ok(terms.collect::<Result<Vec<String>>>()?.join(","))
}
