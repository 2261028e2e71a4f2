//! The query of a database's or a broker's URL. Drivers spell one name in many ways, so case, `-` and `_` do not count.

use crate::net::url::decode;
use anyhow::{Context, Result, bail};

/// A parameter with one of these in its name may restrict the connection. Any other is the application's own affair.
#[rustfmt::skip]
const RESTRICTING: [&str; 14] = [
    "ssl", "tls", "cert", "auth", "gss", "krb", "kerberos", "truststore", "keystore", "cipher", "pubkey", "publickey",
    "proxy", "require",
];

/// Those that have not been taken yet, each with its name as it was written.
pub struct Parameters(Vec<(String, String)>);

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

impl Parameters {
    /// An empty one is not there, since that is how a chart renders a missing value.
    pub fn of(path: &str) -> Self {
        let pairs = path.split_once('?').unwrap_or_default().1.split('&').filter_map(|pair| pair.split_once('='));
        Parameters(
            pairs.filter(|(_, value)| !value.is_empty()).map(|(key, value)| (decode(key), decode(value))).collect(),
        )
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| plain(key) == plain(name))
    }

    pub fn add(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), value.to_owned()));
    }

    /// The last value under any of `names`, which are separated by spaces.
    pub fn take(&mut self, names: &str) -> Option<String> {
        let is_named = |(key, _): &mut (String, String)| names.split(' ').any(|name| plain(name) == plain(key));
        self.0.extract_if(.., is_named).last().map(|(_, value)| value)
    }

    /// Each of `choices` has its words, separated by spaces.
    pub fn choice<T: Copy>(&mut self, names: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.take(names) else { return Ok(None) };
        let chosen = choices.iter().find(|(words, _)| words.split(' ').any(|word| plain(word) == plain(&value)));
        let unknown = || {
            let first = |words: &str| words.split(' ').next().unwrap_or_default().to_owned();
            let known: Vec<String> = choices.iter().map(|(words, _)| first(words)).collect();
            format!("an unknown {}: use one of {}", first(names), known.join(", "))
        };
        Ok(Some(chosen.with_context(unknown)?.1))
    }

    pub fn switch(&mut self, names: &str) -> Result<Option<bool>> {
        self.choice(names, &[("true 1 yes on", true), ("false 0 no off", false)])
    }

    pub fn is_on(&mut self, names: &str) -> Result<bool> {
        Ok(self.switch(names)? == Some(true))
    }

    /// Refuses what is left, if it may restrict the connection. So do the names in `also`.
    pub fn finish(self, also: &[&str]) -> Result<()> {
        for (key, _) in self.0.iter().filter(|(_, value)| !value.eq_ignore_ascii_case("disable")) {
            if RESTRICTING.iter().chain(also).any(|word| plain(key).contains(&plain(word))) {
                let name: String =
                    key.chars().take_while(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).collect();
                bail!("the parameter {name}, which may restrict the connection in a way that we cannot: leave it out");
            }
        }
        Ok(())
    }
}
