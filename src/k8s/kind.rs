//! A kind as a target names it.

use super::builtins::{self, Builtin};
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, PartialEq)]
pub enum KindRef {
    All,
    One(Kind),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// With a version only where it is not the usual one.
    Builtin(&'static Builtin, Option<String>),
    Custom(CustomKind),
}

/// A kind as it was spelt, in lower case. Only discovery can tell what it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CustomKind {
    pub name: String,
    pub group: Option<String>,
    pub version: Option<String>,
    /// In `clients.v1.shop.example.com`, `v1` may be the version or the start of the group.
    pub is_ambiguous: bool,
    pub spelling: Spelling,
}

/// Which of a kind's names we have. One kind's name can be another's plural, as with Settings and Setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    Any,
    Kind,
    Plural,
}

impl CustomKind {
    pub fn exact(name: &str, spelling: Spelling, group: &str) -> Self {
        CustomKind {
            name: name.to_lowercase(),
            group: Some(group.into()),
            version: None,
            is_ambiguous: false,
            spelling,
        }
    }

    /// The second way to read an ambiguous spelling. As in kubectl, it applies only if the first is not served.
    pub fn with_version_as_group(&self) -> Option<CustomKind> {
        let (Some(version), Some(group), true) = (&self.version, &self.group, self.is_ambiguous) else { return None };
        Some(CustomKind::exact(&self.name, self.spelling, &format!("{version}.{group}")))
    }
}

impl Kind {
    pub fn builtin(&self) -> Option<&'static Builtin> {
        match self {
            Kind::Builtin(builtin, _) => Some(builtin),
            Kind::Custom(_) => None,
        }
    }

    /// The version that is demanded of the kind, now that it has been found in `group`.
    pub fn version_in(&self, group: &str) -> Option<&str> {
        match self {
            Kind::Builtin(_, version) => version.as_deref(),
            Kind::Custom(custom) => custom.version.as_deref().filter(|_| custom.group.as_deref() == Some(group)),
        }
    }

    pub fn is(&self, builtin_kind: &str) -> bool {
        self.builtin().is_some_and(|builtin| builtin.kind == builtin_kind)
    }

    /// Whether objects of this kind hold data that must never be printed.
    pub fn holds_data(&self) -> bool {
        builtins::WITH_DATA.iter().any(|kind| self.is(kind))
    }
}

impl KindRef {
    /// The kinds that this stands for.
    pub fn expand(&self) -> Vec<Kind> {
        match self {
            KindRef::One(kind) => vec![kind.clone()],
            KindRef::All => builtins::ALL.into_iter().filter_map(builtin_kind).collect(),
        }
    }
}

pub fn builtin_kind(name: &str) -> Option<Kind> {
    builtins::find(name, None).map(|builtin| Kind::Builtin(builtin, None))
}

impl Display for KindRef {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            KindRef::All => out.write_str("all"),
            KindRef::One(kind) => kind.fmt(out),
        }
    }
}

impl Display for Kind {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Kind::Builtin(builtin, None) => out.write_str(&builtin.kind.to_lowercase()),
            Kind::Builtin(builtin, Some(version)) => {
                write!(out, "{}.{version}.{}", builtin.kind.to_lowercase(), builtin.group())
            }
            Kind::Custom(custom) => custom.fmt(out),
        }
    }
}

impl Display for CustomKind {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        [&self.version, &self.group].into_iter().flatten().try_for_each(|part| write!(out, ".{part}"))
    }
}
