//! Which objects to read and how much of each, and the requests for them.

use crate::cluster::{api::Request, error::Error};
use crate::k8s::resource::Resource;
use crate::model::update::Seen;
use http::{HeaderValue, header};
use kube::api::{ApiResource, DynamicObject, ListParams, LogParams, WatchParams};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');
pub const JSON: &str = "application/json";
/// Unlike kube's, these fall back to whole objects, for an aggregated server that has nothing else.
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub resource: &'a Resource,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub labels: &'a str,
    pub fields: &'a str,
    pub only_metadata: bool,
    /// Fields of `metadata` and `spec` to pass over when decoding.
    pub unread: &'a [&'a str],
    /// A list of several pages is given up once it proves to be longer.
    pub most_objects: Option<usize>,
    /// A list may come from the server's cache, in one page. It may be out of date, so it is never for a verdict.
    pub is_cached: bool,
}

pub fn accepting(mut request: Request, media_types: &'static str) -> Request {
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static(media_types));
    request
}

impl<'a> Selection<'a> {
    pub fn of(resource: &'a Resource, namespace: Option<&'a str>) -> Self {
        let unread = &["managedFields"];
        Selection {
            resource,
            namespace,
            name: None,
            labels: "",
            fields: "",
            only_metadata: false,
            unread,
            most_objects: None,
            is_cached: false,
        }
    }

    pub fn get(&self, name: &str) -> Result<Request, Error> {
        // kube's own takes only names that need no escaping, and a Role's may.
        let path = format!("{}/{}", self.collection().url_path, utf8_percent_encode(name, ESCAPED));
        let request = http::Request::get(path).body(Vec::new()).map_err(kube::core::request::Error::BuildRequest)?;
        Ok(self.accepting(request, METADATA))
    }

    /// With no `resourceVersion`, the list is consistent.
    pub fn list(&self, limit: Option<u32>, token: &str) -> Result<Request, Error> {
        let (label_selector, field_selector) = self.selectors();
        let continue_token = Some(token.to_owned());
        let params = ListParams { label_selector, field_selector, ..ListParams::default() };
        let params = if self.is_cached { params.match_any() } else { ListParams { limit, continue_token, ..params } };
        Ok(self.accepting(self.collection().list(&params)?, METADATA_LIST))
    }

    pub fn watch(&self, version: &str, seconds: u32) -> Result<Request, Error> {
        let (label_selector, field_selector) = self.selectors();
        let params = WatchParams { label_selector, field_selector, timeout: Some(seconds), ..WatchParams::default() };
        Ok(self.accepting(self.collection().watch(&params, version)?, METADATA))
    }

    pub fn logs(&self, pod: &str, params: &LogParams) -> Result<Request, Error> {
        Ok(accepting(self.collection().logs(pod, params)?, "*/*"))
    }

    /// The server leaves these out of a list's items, and gives metadata a kind of its own. A check may read them.
    pub fn with_kind(&self, mut seen: Seen) -> Seen {
        if let Some(fields) = seen.object.as_object_mut() {
            fields.insert("apiVersion".into(), self.resource.api_version().into());
            fields.insert("kind".into(), self.resource.kind.as_str().into());
        }
        seen
    }

    fn collection(&self) -> kube::core::Request {
        let Resource { group, version, kind, plural, .. } = self.resource.clone();
        let resource = ApiResource { group, version, api_version: self.resource.api_version(), kind, plural };
        kube::core::Request::new(<DynamicObject as kube::Resource>::url_path(&resource, self.namespace))
    }

    /// A name goes as a field selector, which a Role with `resourceNames` allows.
    fn selectors(&self) -> (Option<String>, Option<String>) {
        // A Role's name may hold what a field selector gives a meaning.
        let name = self.name.map(|name| name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\="));
        let fields = match (name, self.fields) {
            (Some(name), "") => format!("metadata.name={name}"),
            (Some(name), others) => format!("metadata.name={name},{others}"),
            (None, others) => others.to_owned(),
        };
        let given = |selector: String| (!selector.is_empty()).then_some(selector);
        (given(self.labels.to_owned()), given(fields))
    }

    fn accepting(&self, request: Request, metadata: &'static str) -> Request {
        accepting(request, if self.only_metadata { metadata } else { JSON })
    }
}
