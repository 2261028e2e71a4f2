//! Keeps passwords out of what is printed.
//!
//! There are two dangers. A URL with a password may turn up in any text, such as an operator's message, so [`mask`] is
//! applied to everything on its way out. And a mistyped URL is not read as one: any piece of it may reach an error as
//! a kind, a name or a key. So an error repeats what the user wrote only through [`harmless_start`].

pub const HIDDEN: &str = "***";

/// Whether a URL's parameter of this name holds a secret.
pub fn is_secret(parameter: &str) -> bool {
    const WORDS: [&str; 8] =
        ["pass", "pwd", "secret", "token", "apikey", "signature", "credential", "authmechanismproperties"];
    let parameter = parameter.to_lowercase().replace(['-', '_'], "");
    WORDS.iter().any(|word| parameter.contains(word))
}

/// `text` without the credentials and the secret parameters of the URLs in it.
pub fn mask(text: &str) -> String {
    let mut masked = String::new();
    for word in text.split_inclusive(char::is_whitespace) {
        let Some((before, rest)) = word.split_once("://") else {
            masked += word;
            continue;
        };
        let urls: Vec<String> = rest.trim_end().split("://").map(without_credentials).collect();
        masked.extend([before, "://", &mask_query(&urls.join("://")), &word[word.trim_end().len()..]]);
    }
    masked
}

/// `address` is what follows a `://`.
fn without_credentials(address: &str) -> String {
    let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
    let end = match authority.rfind('@') {
        // With a `/` in it, a password stands where the port would.
        None if has_a_word_for_a_port(authority) => address.rfind('@'),
        end => end,
    };
    let Some((credentials, host)) = end.map(|end| address.split_at(end)) else { return address.to_owned() };
    let password = credentials.split_once(':').map_or(credentials, |(_, password)| password);
    if is_reference(password) { address.to_owned() } else { format!("{HIDDEN}{host}") }
}

fn has_a_word_for_a_port(authority: &str) -> bool {
    let Some((host, port)) = authority.split_once(':') else { return false };
    !host.starts_with(['[', '$']) && !port.starts_with("${") && port.parse::<u16>().is_err()
}

fn is_reference(text: &str) -> bool {
    text.starts_with("${") && text.find('}') == Some(text.len() - 1)
}

/// `url` without the values of its secret parameters. A reference is no secret, and stays.
pub fn mask_query(url: &str) -> String {
    let Some((before, query)) = url.split_once('?') else { return url.to_owned() };
    let mask_pair = |pair: &str| match pair.split_once('=') {
        // In a sentence, a quote or a colon may follow what is harmless already.
        Some((_, value)) if value.starts_with(HIDDEN) || is_reference(value.trim_end_matches(['\'', '"', ':'])) => {
            pair.to_owned()
        }
        Some((key, _)) if is_secret(key) => format!("{key}={HIDDEN}"),
        _ => pair.to_owned(),
    };
    format!("{before}?{}", query.split('&').map(mask_pair).collect::<Vec<String>>().join("&"))
}

/// What the user wrote, up to the first place where a secret could begin.
pub fn harmless_start(text: &str) -> String {
    let is_scheme = |(scheme, _): &(&str, &str)| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    let (scheme, rest) = match text.split_once("://").filter(is_scheme) {
        Some((scheme, rest)) => (format!("{scheme}://"), rest),
        None => (String::new(), text),
    };
    // A flag's value may be a header, or a Secret's data.
    let (rest, flags) = rest.split_once(" -").map_or((rest, ""), |(rest, _)| (rest, " ..."));
    // In a JSONPath, an @ is the item.
    let ends_credentials = |(at, _): &(usize, &str)| !rest[at + 1..].starts_with(['.', '[', ')']);
    if text.contains('@') && !flags.is_empty() || rest.match_indices('@').any(|found| ends_credentials(&found)) {
        return format!("{scheme}{HIDDEN}");
    }
    match rest.char_indices().find(|(at, c)| opens_a_secret(&rest[..*at], *c, &rest[at + c.len_utf8()..])) {
        Some((at, _)) => format!("{scheme}{}{HIDDEN}", &rest[..=at]),
        None => format!("{scheme}{rest}{flags}"),
    }
}

fn opens_a_secret(before: &str, mark: char, after: &str) -> bool {
    match mark {
        ':' if before.ends_with("${file") || before.starts_with('[') && !before.contains(']') => false,
        // A port, or a placeholder for one, is worth showing.
        ':' => {
            let port = after.split('/').next().unwrap_or_default();
            !port.bytes().all(|byte| byte.is_ascii_digit()) && !is_reference(port) || after.starts_with('/')
        }
        // What follows a JSONPath may be a Secret's data.
        '=' => before.contains("jsonpath") || is_secret(before.rsplit([' ', '?', '&', ';', ',']).next().unwrap_or("")),
        _ => false,
    }
}

/// A file's name, unless a URL was given in its place.
pub fn path(path: &str) -> String {
    if path.contains(':') { harmless_start(path) } else { path.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_credentials_of_every_url_in_a_sentence_are_masked() {
        for (text, masked) in [
            ("dial postgres://app:hunter2@db:5432/shop: refused", "dial postgres://***@db:5432/shop: refused"),
            ("\"amqp://a:p@s@q\",\"https://token@git/x\"\n", "\"amqp://***@q\",\"https://***@git/x\"\n"),
            ("redis://:a/b?c@cache failed", "redis://***@cache failed"),
            (
                "GET http://h/?a=1&Password=hunter2&api_key=3 failed",
                "GET http://h/?a=1&Password=***&api_key=*** failed",
            ),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn what_holds_no_secret_is_not_masked() {
        for text in [
            "pull https://registry:5000/shop@sha256:ab for me@example.com",
            "'postgres://app:${PW}@db?password=${file:/a/b}': refused",
            "'http://h/?password=***': HTTP 401",
            "http://[::1]:80/a@b http://h:${PORT}/?to=me@example.com",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn an_error_repeats_only_what_cannot_be_a_secret() {
        for (text, shown) in [
            ("https://me:p@s/s#1@db:80/x", "https://***"),
            ("https://me:12 --b@db", "https://***"),
            ("http//me:pw", "http//me:***"),
            ("word@db", "***"),
            ("http://me:pw%40db/x", "http://me:***"),
            ("https://api --header 'Key: hunter2'", "https://api ..."),
            ("host=db password=hunter2", "host=db password=***"),
            ("jsonpath={.data.k}=hunter2", "jsonpath=***"),
        ] {
            assert_eq!(harmless_start(text), shown);
        }
        for text in ["tcp://db:${PORT}", "tcp://[::a]:5/b", "[?(@.b)]}", "app in (a", "a=b", "${file:/a}"] {
            assert_eq!(harmless_start(text), text);
        }
    }
}
