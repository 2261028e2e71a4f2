//! What can be wrong with the user's rules as a whole.

use crate::k8s::{kind::Kind, resource::Resource};
use crate::model::criteria::{Rule, Rules};
use crate::text::nearest;
use anyhow::{Result, bail};

/// Refuses two rules for one kind, as far as their spellings show.
pub fn distinct(rules: Vec<Rule>) -> Result<Rules> {
    for (index, rule) in rules.iter().enumerate() {
        match rules[..index].iter().find(|earlier| are_one_kind(&earlier.kind, &rule.kind)) {
            Some(earlier) if earlier.kind == rule.kind => bail!("there are two rules for {}: keep one", rule.kind),
            Some(earlier) => bail!(two_rules(earlier, rule)),
            None => {}
        }
    }
    Ok(Rules(rules.into()))
}

fn are_one_kind(one: &Kind, other: &Kind) -> bool {
    let (Kind::Custom(one), Kind::Custom(other)) = (one, other) else { return one.builtin() == other.builtin() };
    let is_plural_of = |plural: &str, kind: &str| Resource::usual_plural(kind) == plural;
    one.group == other.group
        && (one.name == other.name || is_plural_of(&one.name, &other.name) || is_plural_of(&other.name, &one.name))
}

/// Refuses two spellings that only the names of `resource` show to be one kind.
pub fn refuse_two_for(rules: &Rules, resource: &Resource) -> Result<()> {
    match rules.iter().filter(|rule| rule.is_for(resource)).collect::<Vec<&Rule>>()[..] {
        [first, second, ..] => bail!(two_rules(first, second)),
        _ => Ok(()),
    }
}

/// A rule that was probably meant for `resource`, which has none: its name is close, or only its group differs.
pub fn near_miss<'a>(rules: &'a Rules, resource: &Resource) -> Option<&'a Rule> {
    if rules.find(resource).is_some() {
        return None;
    }
    rules.iter().find(|rule| matches!(&rule.kind, Kind::Custom(it) if nearest(&it.name, resource.names()).is_some()))
}

fn two_rules(first: &Rule, second: &Rule) -> String {
    format!("there are two rules for one kind, spelt {} and {}: keep one", first.kind, second.kind)
}
