//! Keeps a URL's password out of errors, however the URL is mistyped.
//!
//! A mistyped URL is not read as one. It is cut at spaces, commas and slashes, and any piece may be quoted as a kind,
//! a name, a flag or a key. So no error from text with a password in it is shown: the text is read again without it.

use super::text::{quote, some_of};
use anyhow::{Result, anyhow};

/// Valid wherever a user and a password can stand.
const STAND_IN: &str = "hidden";
/// What no password is taken to reach across: the start of a flag, a comment, a JSONPath, or JSON's next string.
const FENCES: [&str; 11] = ["\n", "\r", " --", "\t--", " # ", "={", "?(", "\", ", "\",\"", "\": ", "\":\""];

/// `parse(text)`, but with an error that holds no part of a password.
pub fn parse_discreetly<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    parse(text).map_err(|error| {
        let masked = mask(text, STAND_IN);
        if masked == text {
            return error;
        }
        parse(&masked).err().unwrap_or_else(|| {
            let suspects = masked.split_whitespace().filter(|word| word.contains(STAND_IN) && word.contains('@'));
            anyhow!(
                "{}{} cannot be read: a URL's user and password need %-escapes, such as %20 for a space and %2F for /, \
                 and an @ in its path is %40",
                place_of(&error),
                some_of(&suspects.map(quote).collect::<Vec<String>>(), 3).replace(", ", " or "),
            )
        })
    })
}

/// "line 3: " or "item 3: ", if the error begins so.
fn place_of(error: &anyhow::Error) -> String {
    match error.to_string().split(' ').collect::<Vec<&str>>()[..] {
        [unit @ ("line" | "item"), number, ..] if number.parse::<u32>().is_ok() => format!("{unit} {number}: "),
        _ => String::new(),
    }
}

/// One value, fit to be printed. Unlike the text of targets, it is hidden up to its very last `@`.
pub fn hide(text: &str) -> String {
    let mut text = mask(text, "***");
    // As in a connection string.
    let lower = text.to_ascii_lowercase();
    if let Some(end) = ["password=", "pwd=", "pass="].iter().filter_map(|key| Some(lower.find(key)? + key.len())).min()
    {
        text.replace_range(end.., "***");
    }
    let Some((scheme, rest)) = text.split_once("://") else { return text };
    if let Some((_, host)) = rest.rsplit_once('@') {
        return format!("{scheme}://***@{host}");
    }
    // With the @ lost or escaped, the password stands where a port would. An unfilled placeholder is worth showing.
    let authority = rest.split(['/', ' ']).next().unwrap_or_default();
    match authority.split_once(':').filter(|_| !authority.starts_with('[')) {
        Some((host, port)) if port.contains(char::is_alphabetic) && !port.starts_with(['$', '<', '{']) => {
            format!("{scheme}://{host}:***")
        }
        _ => text,
    }
}

/// `text` with `stand_in` for whatever lies between a `:` or `//` and a later `@`.
fn mask(text: &str, stand_in: &str) -> String {
    if !text.contains('@') {
        return text.to_owned();
    }
    let ends = text.char_indices().map(|(at, _)| at).filter(|at| begins_anew(&text[*at..])).chain([text.len()]);
    let (mut masked, mut start) = (String::new(), 0);
    for end in ends {
        let stretch = &text[std::mem::replace(&mut start, end)..end];
        match stretch.rfind('@').and_then(|at| Some((start_of_credentials(&stretch[..at])?, at))) {
            Some((from, at)) => masked.extend([&stretch[..from], stand_in, &stretch[at..]]),
            None => masked += stretch,
        }
    }
    masked
}

/// Whether `rest` begins with a fence, or with a space and another URL.
fn begins_anew(rest: &str) -> bool {
    let is_url = |word: &str| word.trim_start_matches(|c: char| c.is_ascii_alphabetic()).starts_with("://");
    FENCES.iter().any(|fence| rest.starts_with(fence)) || rest.strip_prefix([' ', '\t']).is_some_and(is_url)
}

fn start_of_credentials(before_at: &str) -> Option<usize> {
    // A colon before a space is YAML's, and one before a quote is JSON's.
    let opens = |pair: &[u8]| pair == b"//" || pair[0] == b':' && !pair[1].is_ascii_whitespace();
    let skipped = if before_at.starts_with("\":\"") { 3 } else { 0 };
    let opening = skipped + before_at.as_bytes()[skipped..].windows(2).position(opens)?;
    Some(before_at.len() - before_at[opening + 1..].trim_start_matches('/').len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shown_without_its_credentials() {
        for (text, shown) in [
            ("https://me:p@s/s#1@db:80/x", "https://***@db:80/x"),
            ("https://me:a --b@db", "https://***@db"),
            ("http:/me:a b@db", "http:/***@db"),
            ("http//me:pw@db", "http//***@db"),
            ("me:pw@db", "me:***@db"),
            ("http://me:pw%40db/x", "http://me:***"),
        ] {
            assert_eq!(hide(text), shown);
        }
    }

    #[test]
    fn what_has_no_credentials_is_shown_whole() {
        for text in ["me@example.com", "tcp://db:${PORT}", "tcp://[::a]", "{.a[1:][?(@.b)]}", "name: me@example.com"] {
            assert_eq!(hide(text), text);
        }
    }

    #[test]
    fn only_the_credentials_of_each_url_are_masked() {
        for text in [
            "tcp://a:1 http://X@b/c http://X@d --for=jsonpath={.mail}=me@example.com\r\nuser/me@example.com",
            r#"[{"url":"tcp://a:1"},{"url":"http://X@b"}, {"url": "http://X@b", "for": "me@example.com"}]"#,
            "- url: http://X@b # ask me@example.com",
        ] {
            assert_eq!(mask(&text.replace('X', "me:p w@é/#,\"{"), "X"), text);
        }
    }
}
