//! Kubernetes' rules for what a name or a label may look like.

fn is_word(word: &str, is_inner: impl Fn(char) -> bool) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(is_end) && word.ends_with(is_end) && word.chars().all(is_inner)
}

pub fn is_label_word(word: &str) -> bool {
    word.len() <= 63 && is_word(word, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

pub fn is_dns_subdomain(name: &str) -> bool {
    let is_part = |part: &str| is_word(part, |c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    name.len() <= 253 && name.split('.').all(is_part)
}
