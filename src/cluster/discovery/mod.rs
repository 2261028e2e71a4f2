//! Finds out what a custom kind is, asking as little as its spelling allows.
//!
//! kube's own discovery is not used: it drops short names, or fails on one broken group.

mod catalog;
mod definition;
mod fetch;
mod rules;
mod schema;

pub use catalog::Lookup;

use super::{api::Api, error::Error, reader::Reader};
use crate::k8s::kind::{CustomKind, Spelling};
use crate::k8s::{builtins, resource::Resource};
use catalog::Catalog;
use std::collections::{BTreeMap, BTreeSet};
use std::{cell::RefCell, rc::Rc, time::Duration};
use tokio::{sync::Mutex, time::Instant};

/// Views that ask within this time of one another share an answer.
const SHARED_FOR: Duration = Duration::from_secs(1);

/// A group and a version, as far as they are known.
type Scope = (Option<String>, Option<String>);
type Cached = Option<(Instant, Result<Rc<Catalog>, Error>)>;

#[derive(Default)]
pub struct Discovery {
    cache: RefCell<BTreeMap<Scope, Rc<Mutex<Cached>>>>,
    /// The kinds that a rule was probably meant for.
    warned_of: RefCell<BTreeSet<String>>,
    /// By their group and kind, those that objects have referred to.
    referred_to: RefCell<BTreeMap<(String, String), Rc<Resource>>>,
    /// By a kind's CRD, whether its schema has a status.
    schemas: Mutex<BTreeMap<String, bool>>,
}

impl Discovery {
    /// An answer from before `not_before` is not used.
    pub async fn look_up<A: Api>(
        &self,
        reader: &Reader<'_, A>,
        kind: &CustomKind,
        not_before: Option<Instant>,
    ) -> Result<Lookup, Error> {
        let first = self.catalog(reader, kind, not_before).await?.find(kind)?;
        let (Lookup::Unserved { reason, certain }, Some(other)) = (&first, kind.with_version_as_group()) else {
            return Ok(first);
        };
        Ok(match self.catalog(reader, &other, not_before).await?.find(&other)? {
            Lookup::Unserved { certain: too, .. } => {
                Lookup::Unserved { reason: reason.clone(), certain: *certain && too }
            }
            served => served,
        })
    }

    /// The kind that an object refers to, if it is served.
    pub async fn resource<A: Api>(
        &self,
        reader: &Reader<'_, A>,
        group: &str,
        kind: &str,
    ) -> Result<Option<Rc<Resource>>, Error> {
        let key = (group.to_owned(), kind.to_owned());
        if let Some(known) = self.referred_to.borrow().get(&key) {
            return Ok(Some(known.clone()));
        }
        let resource = match builtins::find(kind, Some(group)) {
            Some(builtin) => builtin.into(),
            None => match self.look_up(reader, &CustomKind::exact(kind, Spelling::Kind, group), None).await? {
                Lookup::Served(resource) => resource,
                Lookup::Unserved { .. } => return Ok(None),
            },
        };
        Ok(Some(self.referred_to.borrow_mut().entry(key).or_insert(Rc::new(resource)).clone()))
    }

    async fn catalog<A: Api>(
        &self,
        reader: &Reader<'_, A>,
        kind: &CustomKind,
        not_before: Option<Instant>,
    ) -> Result<Rc<Catalog>, Error> {
        let slot = self.cache.borrow_mut().entry((kind.group.clone(), kind.version.clone())).or_default().clone();
        let mut cached = slot.lock().await;
        if let Some((_, catalog)) =
            cached.as_ref().filter(|(at, _)| at.elapsed() < SHARED_FOR && Some(*at) >= not_before)
        {
            return catalog.clone();
        }
        let catalog = fetch::catalog_for(reader, kind).await.map(Rc::new);
        cached.insert((Instant::now(), catalog)).1.clone()
    }
}
