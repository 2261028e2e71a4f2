//! A user's rule: what `ready` means for a kind, in place of our own rule.

use super::check::Criteria;
use super::kind::Kind;
use super::resource::Resource;
use super::text::nearest;
use anyhow::{Result, bail};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub kind: Kind,
    /// Here, `ready` is our own rule.
    pub criteria: Criteria,
}

/// All the rules of a run, shared by its targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules(Arc<[Rule]>);

impl Rule {
    /// A version in the rule's kind does not narrow it: an object is the same in every version that it is read in.
    pub fn is_for(&self, resource: &Resource) -> bool {
        match &self.kind {
            Kind::Builtin(builtin, _) => builtin.kind == resource.kind && builtin.group() == resource.group,
            Kind::Custom(custom) => {
                let is_in = |group: &Option<String>| group.as_ref().is_none_or(|group| *group == resource.group);
                resource.names().any(|name| name.eq_ignore_ascii_case(&custom.name))
                    && (is_in(&custom.group) || custom.with_version_as_group().is_some_and(|other| is_in(&other.group)))
            }
        }
    }

    /// Whether the two are for one kind, as far as their spellings show.
    fn repeats(&self, other: &Rule) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Custom(one), Kind::Custom(other)) => {
                one.group == other.group && (one.name == other.name || are_kind_and_plural(&one.name, &other.name))
            }
            (one, other) => one.builtin() == other.builtin(),
        }
    }
}

fn are_kind_and_plural(one: &str, other: &str) -> bool {
    Resource::usual_plural(one) == other || Resource::usual_plural(other) == one
}

impl Rules {
    pub fn new(rules: Vec<Rule>) -> Result<Self> {
        for (index, rule) in rules.iter().enumerate() {
            match rules[..index].iter().find(|earlier| earlier.repeats(rule)) {
                Some(earlier) if earlier.kind == rule.kind => bail!("there are two rules for {}: keep one", rule.kind),
                Some(earlier) => bail!(two_rules(earlier, rule)),
                None => {}
            }
        }
        Ok(Rules(rules.into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter()
    }

    pub fn find(&self, resource: &Resource) -> Option<&Rule> {
        self.iter().find(|rule| rule.is_for(resource))
    }

    /// The rules that may turn out to be for `kind`. For a custom kind, only discovery can tell which one is.
    pub fn candidates(&self, kind: &Kind) -> impl Iterator<Item = &Rule> {
        self.iter().filter(|rule| kind.builtin().is_none_or(|builtin| rule.kind.builtin() == Some(builtin)))
    }

    /// Refuses two spellings that only the names of `resource` show to be one kind.
    pub fn refuse_two_for(&self, resource: &Resource) -> Result<()> {
        match self.iter().filter(|rule| rule.is_for(resource)).collect::<Vec<&Rule>>()[..] {
            [first, second, ..] => bail!(two_rules(first, second)),
            _ => Ok(()),
        }
    }

    /// A rule that was probably meant for `resource`, which has none: its name is close, or only its group differs.
    pub fn near_miss(&self, resource: &Resource) -> Option<&Rule> {
        let is_near = |rule: &&Rule| matches!(&rule.kind, Kind::Custom(custom) if nearest(&custom.name, resource.names()).is_some());
        self.iter().find(is_near).filter(|_| self.find(resource).is_none())
    }
}

fn two_rules(first: &Rule, second: &Rule) -> String {
    format!("there are two rules for one kind, spelt {} and {}: keep one", first.kind, second.kind)
}
