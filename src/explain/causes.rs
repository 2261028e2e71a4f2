//! The causes found so far, by target. Clones share them.

use crate::model::text::{abridge, one_line};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

const MAX_PER_TARGET: usize = 30;
const MAX_BYTES: usize = 600;

#[derive(Clone, Default)]
pub struct Causes(Rc<RefCell<BTreeMap<usize, Vec<Cause>>>>);

#[derive(PartialEq)]
struct Cause {
    /// A remark on the search itself, which goes after what was found.
    is_aside: bool,
    text: String,
}

fn tidy(text: &str) -> String {
    abridge(&one_line(text), MAX_BYTES)
}

impl Causes {
    pub fn add(&self, target: usize, text: &str, is_aside: bool) {
        let cause = Cause { is_aside, text: tidy(text) };
        let mut all = self.0.borrow_mut();
        let causes = all.entry(target).or_default();
        if causes.len() < MAX_PER_TARGET && !causes.contains(&cause) {
            causes.insert(causes.partition_point(|other| other.is_aside <= is_aside), cause);
        }
    }

    /// Adds `more` to the end of a cause that was added before.
    pub fn extend(&self, target: usize, cause: &str, more: &str) {
        let (mut all, text) = (self.0.borrow_mut(), tidy(cause));
        if let Some(cause) = all.entry(target).or_default().iter_mut().find(|cause| cause.text == text) {
            cause.text = format!("{text}; {}", tidy(more));
        }
    }

    /// Most useful first.
    pub fn of(&self, target: usize) -> Vec<String> {
        self.0.borrow().get(&target).into_iter().flatten().map(|cause| cause.text.clone()).collect()
    }

    /// Those that say more than the target's `reason` does.
    pub fn beyond(&self, target: usize, reason: &str) -> Vec<String> {
        let (mut causes, reason) = (self.of(target), one_line(reason));
        causes
            .retain(|cause| !reason.ends_with(cause) && cause.split_once(": ").is_none_or(|(_, said)| said != reason));
        causes
    }
}
