//! Text with references in it: `${NAME}` is a variable, `${file:PATH}` is a file's text, and `$${` is a plain `${`.

use std::fmt;

/// Stands for each reference in the text. Configuration cannot hold a control character.
pub const MARK: char = '\u{1}';

/// It repeats nothing, since a default may be a password.
pub const MALFORMED: &str = "a reference is ${NAME} or ${file:PATH}, with no default; for a plain ${, write $${";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Template {
    pub text: String,
    /// One for each `MARK`, in order.
    pub references: Vec<Reference>,
    /// It has something like `${NAME:-default}`, which is kept as text.
    pub has_malformed: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Variable(String),
    File(String),
}

impl Template {
    pub fn parse(mut rest: &str) -> Self {
        let mut template = Template { text: String::new(), references: Vec::new(), has_malformed: false };
        while let Some((before, after)) = rest.split_once("${") {
            let reference = after.split_once('}').and_then(|(inside, after)| Some((Reference::parse(inside)?, after)));
            rest = match (before.strip_suffix('$'), reference) {
                (None, Some((reference, after))) => {
                    template.references.push(reference);
                    template.text += &format!("{before}{MARK}");
                    after
                }
                (escaped, _) => {
                    template.has_malformed |= escaped.is_none();
                    template.text += &format!("{}${{", escaped.unwrap_or(before));
                    after
                }
            };
        }
        template.text += rest;
        template
    }

    /// Each reference, after its offset in the text.
    pub fn placed(&self) -> impl Iterator<Item = (usize, &Reference)> {
        self.text.match_indices(MARK).map(|(at, _)| at).zip(&self.references)
    }

    /// `part` of the text, which begins at the offset `from`, as it was written.
    pub fn written(&self, part: &str, from: usize) -> String {
        let references = self.placed().filter(|(at, _)| *at >= from).map(|(_, reference)| reference.to_string());
        fill(&part.replace("${", "$${"), references)
    }
}

/// `text` with the next of `values` in place of each mark.
pub fn fill(text: &str, values: impl IntoIterator<Item = String>) -> String {
    let mut values = values.into_iter();
    text.chars().map(|c| if c == MARK { values.next().unwrap_or_default() } else { c.into() }).collect()
}

impl Reference {
    fn parse(inside: &str) -> Option<Self> {
        let is_name = inside.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        match inside.strip_prefix("file:") {
            Some(path) => (!path.is_empty()).then(|| Reference::File(path.into())),
            None => (is_name && !inside.is_empty()).then(|| Reference::Variable(inside.into())),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reference::Variable(name) => write!(out, "${{{name}}}"),
            Reference::File(path) => write!(out, "${{file:{path}}}"),
        }
    }
}
