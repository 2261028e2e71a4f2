//! Whether a shared read that has failed should give way to a read for each name.

use super::{Watcher, sorter::Sorter};
use crate::cluster::{api::Api, error::Error, reader::Selection};
use crate::k8s::resource::Resource;

impl<A: Api> Watcher<'_, A> {
    pub(super) async fn must_split_list(&self, error: &Error) -> bool {
        match (error, &self.resource) {
            _ if !self.scope.is_shared() => false,
            (Error::MissingRule(_), Some(resource)) => self.may_read_a_name(resource).await,
            // Objects that nobody asked for may be too many or too large.
            (Error::Unreadable(_), _) => true,
            // An aggregated server may not list a whole kind.
            _ => error.is_fatal() && error.code().is_some(),
        }
    }

    /// Tells a Role with `resourceNames` from a binding that is late, which is no reason to ask hundreds of times.
    async fn may_read_a_name(&self, resource: &Resource) -> bool {
        let Some(name) = self.scope.any_name() else { return false };
        let selection = Selection { only_metadata: true, ..Selection::of(resource, self.read.namespace_for(resource)) };
        let listed = self.reader.page(Selection { name: Some(name), ..selection }, None, "", &mut drop).await;
        !is_forbidden(listed) || !is_forbidden(self.reader.get(selection, name).await)
    }

    /// After a 403 on a shared watch. A Role may list every Pod, to explain, and yet watch only those that it names.
    pub(super) async fn may_watch_a_name(&self, sorter: &Sorter<'_>, version: &str) -> bool {
        let Some(name) = self.scope.any_name() else { return false };
        !is_forbidden(self.reader.watch(Selection { name: Some(name), ..sorter.selection() }, version, 1).await)
    }
}

fn is_forbidden<T>(result: Result<T, Error>) -> bool {
    result.is_err_and(|error| error.is_forbidden())
}
