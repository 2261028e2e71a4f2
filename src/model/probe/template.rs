//! Text with references in it: `${NAME}` is a variable, `${file:PATH}` is a file's text, and `$${` is a plain `${`.

use std::fmt;

/// Stands for each reference in the text. Configuration cannot hold a control character.
pub const MARK: char = '\u{1}';

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Template {
    pub text: String,
    /// One for each `MARK`, in order.
    pub references: Vec<Reference>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Variable(String),
    File(String),
}

impl Template {
    pub fn parse(mut rest: &str) -> Self {
        let (mut text, mut references) = (String::new(), Vec::new());
        while let Some((before, after)) = rest.split_once("${") {
            match after.split_once('}').filter(|_| !before.ends_with('$')) {
                Some((inside, after)) => {
                    let file = inside.strip_prefix("file:").map(|path| Reference::File(path.into()));
                    references.push(file.unwrap_or_else(|| Reference::Variable(inside.into())));
                    text += &format!("{before}{MARK}");
                    rest = after;
                }
                None => {
                    text += &format!("{}${{", before.strip_suffix('$').unwrap_or(before));
                    rest = after;
                }
            }
        }
        Template { text: text + rest, references }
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

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reference::Variable(name) => write!(out, "${{{name}}}"),
            Reference::File(path) => write!(out, "${{file:{path}}}"),
        }
    }
}
