//! `--skip KIND/NAME`: an object to leave out of a manifest.

use super::{kind, scalar::Scalar};
use crate::k8s::{kind::KindRef, resource::Resource};
use crate::model::criteria::{Criteria, Rule};
use crate::text::quote;
use anyhow::{Context, Result, bail};

#[derive(Clone, PartialEq)]
pub struct Skip {
    pub written: String,
    /// A kind is spelt here as in a rule.
    of_kind: Rule,
    pub name: String,
}

impl Scalar for Skip {
    fn read(text: &str) -> Result<Self> {
        let (kind, name) = text.split_once('/').with_context(|| format!("{} is not KIND/NAME", quote(text)))?;
        let KindRef::One(kind) = kind::parse(kind, None)? else { bail!("all is several kinds: name one") };
        Ok(Skip { written: text.into(), of_kind: Rule { kind, criteria: Criteria::default() }, name: name.into() })
    }
}

impl Skip {
    pub fn is_for(&self, group: &str, kind: &str, name: &str) -> bool {
        self.name == name && self.is_for_kind(group, kind)
    }

    pub fn is_for_kind(&self, group: &str, kind: &str) -> bool {
        let (group, plural) = (group.into(), Resource::usual_plural(kind));
        self.of_kind.is_for(&Resource { group, kind: kind.into(), plural, ..Resource::default() })
    }
}
