//! What objects are filed under.

use std::rc::Rc;

/// An object's namespace and name. As a join key, the name may also be a uid, or a label as `key=value`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(Rc<str>);

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Key(format!("{namespace}/{name}").into())
    }

    pub fn namespace(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().0
    }

    pub fn name(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().1
    }
}
