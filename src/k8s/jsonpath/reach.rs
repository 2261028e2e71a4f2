//! Which parts of a document some paths may look at, so that the rest need not be decoded.
//!
//! It must never say less than `select` reads: a field that is missing would satisfy `failOn`.

use super::{JsonPath, Operand, Step};

/// The steps that each path still has to take from one value.
pub struct Reach<'a>(Vec<&'a [Step]>);

impl<'a> Reach<'a> {
    pub fn of(paths: impl Iterator<Item = &'a JsonPath>) -> Self {
        Reach(paths.map(|path| &path.steps[..]).collect())
    }

    pub fn is_nothing(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a path ends at this value, or goes on in a way that is not followed here.
    pub fn is_everything(&self) -> bool {
        self.0.iter().any(|steps| matches!(steps, [] | [Step::Descendants | Step::Union(_) | Step::Key { .. }, ..]))
    }

    /// Takes a step `within`, unless all that lies below is reached already.
    pub fn or_all(self, within: impl FnOnce(&Self) -> Self) -> Self {
        if self.is_everything() { self } else { within(&self) }
    }

    /// Within the field `name`, if this value is a map.
    pub fn field(&self, name: &str) -> Self {
        let within = self.0.iter().filter_map(|steps| match steps {
            [Step::Field(field), rest @ ..] if field == name => Some(rest),
            [Step::Children, rest @ ..] => Some(rest),
            _ => None,
        });
        Reach(within.collect())
    }

    /// Within any item, if this value is a list.
    pub fn item(&self) -> Self {
        let mut within = Vec::new();
        for steps in &self.0 {
            match steps {
                [Step::Index(_) | Step::Slice { .. } | Step::Children, rest @ ..] => within.push(rest),
                [Step::Filter { left, test: Some((_, Operand::Path(right))) }, rest @ ..] => {
                    within.extend([left, right, rest])
                }
                [Step::Filter { left, .. }, rest @ ..] => within.extend([left, rest]),
                _ => {}
            }
        }
        Reach(within)
    }
}
