//! Text with references in it: `${NAME}` is a variable, `${file:PATH}` is a file's text, and `$${` is a plain `${`.

use crate::model::probe::{Reference, Template};
use anyhow::{Context, Result};

/// Stands for each reference in the text. Configuration cannot hold a control character.
pub const MARK: char = '\u{1}';

/// It repeats nothing, since a default may be a password.
const MALFORMED: &str = "a reference is ${NAME} or ${file:PATH}, with no default; for a plain ${, write $${";

impl Template {
    pub fn parse(mut rest: &str) -> Result<Self> {
        let mut template = Template { text: String::new(), references: Vec::new() };
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                template.text += &format!("{before}${{");
                rest = after;
                continue;
            }
            let (inside, after) = after.split_once('}').context(MALFORMED)?;
            template.references.push(Reference::parse(inside).context(MALFORMED)?);
            template.text += &format!("{before}{MARK}");
            rest = after;
        }
        template.text += rest;
        Ok(template)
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
