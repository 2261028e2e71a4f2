//! Single values, which read the same from a flag, a key and a variable.

use crate::input::mapping::text_of;
use crate::k8s::{names::is_dns_subdomain, selector::Selector};
use crate::model::probe::{Header, Probe};
use crate::model::{check::Check, criteria::MinReplicas, target::Namespace};
use crate::readiness::syntax;
use crate::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use std::time::Duration;

pub trait Scalar: Sized {
    const MAY_BE_WRAPPED: bool = false;

    fn read(text: &str) -> Result<Self>;
}

pub fn parse<T: Scalar>(text: &str) -> Result<T> {
    let text = text.trim();
    ensure!(!text.is_empty(), "it is empty");
    ensure!(T::MAY_BE_WRAPPED || !text.contains(char::is_control), "it must be one line, with no control characters");
    T::read(text)
}

/// For `deserialize_with`.
pub fn one<'de, D: Deserializer<'de>, T: Scalar>(source: D) -> Result<T, D::Error> {
    of_value(&Value::deserialize(source)?)
}

/// For `deserialize_with`: one value, or a list of them.
pub fn many<'de, D: Deserializer<'de>, T: Scalar>(source: D) -> Result<Vec<T>, D::Error> {
    match Value::deserialize(source)? {
        Value::Array(items) if !items.is_empty() => items.iter().map(of_value).collect(),
        lone => Ok(vec![of_value(&lone)?]),
    }
}

pub fn of_value<T: Scalar, E: Error>(value: &Value) -> Result<T, E> {
    parse(&text_of::<E>(value)?).map_err(|error| E::custom(format!("{error:#}")))
}

/// The value whose word is `text`, in any case.
pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| *value).with_context(|| {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        format!("{} is not known: {}", quote(text), suggest(text, &words))
    })
}

impl<T: Scalar> Scalar for Option<T> {
    fn read(text: &str) -> Result<Self> {
        T::read(text).map(Some)
    }
}

impl Scalar for String {
    fn read(text: &str) -> Result<Self> {
        Ok(text.to_owned())
    }
}

impl Scalar for bool {
    fn read(text: &str) -> Result<Self> {
        let (yes, no) = (|word| (word, true), |word| (word, false));
        choice(text, &[yes("true"), no("false"), yes("yes"), no("no"), yes("on"), no("off"), yes("1"), no("0")])
    }
}

impl Scalar for u32 {
    fn read(text: &str) -> Result<Self> {
        let number = text.parse().ok().filter(|number| *number > 0);
        number.with_context(|| format!("{} is not a whole number above 0", quote(text)))
    }
}

impl Scalar for Duration {
    fn read(text: &str) -> Result<Self> {
        /// Longer than any wait, and short enough to add to a clock.
        const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
        let unit = if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') { "s" } else { "" };
        // In lower case, or `5M` would be five months.
        let Ok(parsed) = humantime::parse_duration(&format!("{}{unit}", text.to_lowercase())) else {
            bail!("{} is not a duration such as 90, 90s, 1.5m or 1h30m", quote(text));
        };
        ensure!(parsed <= LONGEST, "{} is more than ten years", quote(text));
        Ok(parsed)
    }
}

impl Scalar for MinReplicas {
    fn read(text: &str) -> Result<Self> {
        let Some(percent) = text.strip_suffix('%') else { return u32::read(text).map(MinReplicas::Count) };
        let percent = u32::read(percent.trim())?;
        ensure!(percent <= 100, "{percent}% is more than 100%");
        Ok(MinReplicas::Percent(percent))
    }
}

impl Scalar for Namespace {
    fn read(text: &str) -> Result<Self> {
        if text == "*" { Ok(Namespace::All) } else { namespace(text).map(Namespace::Named) }
    }
}

pub fn namespace(text: &str) -> Result<String> {
    let is_valid = |name: &str| name.len() <= 63 && !name.contains('.') && is_dns_subdomain(name);
    if !is_valid(text) && is_valid(&text.to_lowercase()) {
        bail!("{} is not a namespace's name: did you mean {}?", quote(text), text.to_lowercase());
    }
    ensure!(is_valid(text), "{} is not a namespace's name: use at most 63 of a-z, 0-9 and '-'", quote(text));
    Ok(text.to_owned())
}

impl Scalar for Selector {
    const MAY_BE_WRAPPED: bool = true;

    fn read(text: &str) -> Result<Self> {
        Selector::parse(text)
    }
}

impl Scalar for Check {
    fn read(text: &str) -> Result<Self> {
        syntax::parse(text)
    }
}

impl Scalar for Probe {
    fn read(text: &str) -> Result<Self> {
        Probe::parse(text)
    }
}

impl Scalar for Header {
    fn read(text: &str) -> Result<Self> {
        Header::parse(text)
    }
}
