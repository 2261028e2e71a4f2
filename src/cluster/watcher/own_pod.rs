//! Reads our own Pod, once for all watchers, so that selectors can leave it and its owners out.

use crate::cluster::reader::{Reader, Selection};
use crate::cluster::{api::Api, error::Error};
use crate::k8s::resource::Resource;
use crate::plan::permission::Permission;
use crate::readiness::own_pod::{OwnPod, PodName};
use std::rc::Rc;
use tokio::sync::Mutex;

/// Our Pod, and whether reading it was forbidden.
#[derive(Default)]
pub struct OwnPodCache(Mutex<Option<(Rc<OwnPod>, bool)>>);

impl OwnPodCache {
    /// With `retry_forbidden`, a refusal is not taken from the cache: the whole binding may just have been late.
    pub async fn get<A: Api>(
        &self,
        reader: &Reader<'_, A>,
        name: &PodName,
        retry_forbidden: bool,
    ) -> Result<Rc<OwnPod>, Error> {
        let mut cached = self.0.lock().await;
        if let Some((own_pod, was_forbidden)) = cached.as_ref()
            && !(*was_forbidden && retry_forbidden)
        {
            return Ok(own_pod.clone());
        }
        let pods = Resource::builtin("Pod");
        let selection = Selection { only_metadata: true, ..Selection::of(&pods, Some(&name.namespace)) };
        let (object, was_forbidden) = match reader.get(selection, &name.name).await {
            Err(error) if error.is_forbidden() => (None, true),
            read => (read?, false),
        };
        if object.is_none() && cached.is_none() {
            let forbidden = format!("forbidden, missing {}", Permission::on_own_pod(&name.namespace));
            tracing::warn!(
                "cannot read our own Pod {} ({}); selectors leave out only the Pod of that name, not its owners",
                name.name,
                if was_forbidden { &forbidden } else { "it does not exist" }
            );
        }
        let own_pod = Rc::new(OwnPod::new(name.clone(), &object.unwrap_or_default().object));
        *cached = Some((own_pod.clone(), was_forbidden));
        Ok(own_pod)
    }
}
