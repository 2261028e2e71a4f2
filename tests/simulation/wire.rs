//! The API's own words: requests are read from their paths, and objects and documents written as JSON.

use crate::history::{Health, Kind, Ms, Name, Object, Query, SECOND, Verb};
use percent_encoding::percent_decode_str;
use std::collections::BTreeMap;

const KINDS: [(Kind, &str, &str); 10] = [
    (Kind::Pod, "/api/v1/namespaces/shop/pods", r#""apiVersion":"v1","kind":"Pod"#),
    (Kind::Service, "/api/v1/namespaces/shop/services", r#""apiVersion":"v1","kind":"Service"#),
    (Kind::Deployment, "/apis/apps/v1/namespaces/shop/deployments", r#""apiVersion":"apps/v1","kind":"Deployment"#),
    (Kind::Job, "/apis/batch/v1/namespaces/shop/jobs", r#""apiVersion":"batch/v1","kind":"Job"#),
    (Kind::Widget, "/apis/example.com/v1/namespaces/shop/widgets", r#""apiVersion":"example.com/v1","kind":"Widget"#),
    (
        Kind::Slice,
        "/apis/discovery.k8s.io/v1/namespaces/shop/endpointslices",
        r#""apiVersion":"discovery.k8s.io/v1","kind":"EndpointSlice"#,
    ),
    (Kind::Idle("sts"), "/apis/apps/v1/namespaces/shop/statefulsets", r#""apiVersion":"apps/v1","kind":"StatefulSet"#),
    (Kind::Idle("ds"), "/apis/apps/v1/namespaces/shop/daemonsets", r#""apiVersion":"apps/v1","kind":"DaemonSet"#),
    (Kind::Idle("rs"), "/apis/apps/v1/namespaces/shop/replicasets", r#""apiVersion":"apps/v1","kind":"ReplicaSet"#),
    (Kind::Url, "/urls/v1/namespaces/shop/urls", r#""kind":"Url"#),
];

#[derive(Clone, Copy)]
pub enum Request {
    Discover(Document, Kind),
    Get(Query),
    List { query: Query, page: Option<Page>, is_limited: bool },
    Watch { query: Query, version: u64, lasts: Ms },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Document {
    /// Aggregated: every group with its kinds.
    AllGroups,
    GroupNames,
    Group,
    Version,
}

/// What a continue token holds.
#[derive(Clone, Copy)]
pub struct Page {
    pub as_of: Ms,
    pub offset: usize,
    pub number: usize,
}

impl Request {
    /// Panics on what no target of a history calls for.
    pub fn parse(path: &str, accept: &str) -> Self {
        if path == "/apis" {
            let is_aggregated = accept.contains("APIGroupDiscoveryList");
            return Request::Discover(
                if is_aggregated { Document::AllGroups } else { Document::GroupNames },
                Kind::Widget,
            );
        }
        for (kind, collection, _) in KINDS {
            match collection.strip_prefix(path) {
                Some(rest) if rest.starts_with("/v1/") => return Request::Discover(Document::Group, kind),
                Some(rest) if rest.starts_with("/namespaces/") => return Request::Discover(Document::Version, kind),
                _ => {}
            }
        }
        let known = KINDS.iter().find_map(|(kind, collection, _)| Some((*kind, path.strip_prefix(collection)?)));
        let (kind, rest) = known.unwrap_or_else(|| panic!("a request for {path}"));
        if let Some(name) = rest.strip_prefix('/') {
            return Request::Get(Query { kind, name: Some(number_of(name)), labelled: false });
        }
        let pairs = rest.trim_start_matches('?').split('&').filter_map(|pair| pair.split_once('='));
        let given: BTreeMap<_, _> =
            pairs.map(|(key, text)| (key, percent_decode_str(text).decode_utf8_lossy())).collect();
        let text = |key: &str| given.get(key).map_or("", |text| text);
        let name = text("fieldSelector").strip_prefix("metadata.name=");
        let name = name.or(text("labelSelector").strip_prefix("kubernetes.io/service-name="));
        let name = name.map(number_of);
        let query = Query { kind, name, labelled: text("labelSelector") == "app=x" };
        if text("watch") == "true" {
            let number = |key| text(key).parse::<u64>().unwrap_or_else(|_| panic!("no {key} in {path}"));
            return Request::Watch {
                query,
                version: number("resourceVersion"),
                lasts: number("timeoutSeconds") * SECOND,
            };
        }
        assert_eq!(text("resourceVersion"), "", "a list that may be served from a cache");
        let page = match text("continue").split('.').flat_map(str::parse).collect::<Vec<u64>>()[..] {
            [as_of, offset, number] => Some(Page { as_of, offset: offset as usize, number: number as usize }),
            _ => None,
        };
        Request::List { query, page, is_limited: !text("limit").is_empty() }
    }

    pub fn verb(self) -> Verb {
        match self {
            Request::Discover(..) => Verb::Discover,
            Request::Get(_) => Verb::Get,
            Request::List { .. } => Verb::List,
            Request::Watch { .. } => Verb::Watch,
        }
    }

    pub fn query(self) -> Query {
        match self {
            Request::Discover(_, kind) => Query { kind, name: None, labelled: false },
            Request::Get(query) | Request::List { query, .. } | Request::Watch { query, .. } => query,
        }
    }

    pub fn kind(self) -> Kind {
        self.query().kind
    }
}

pub fn number_of(name: &str) -> Name {
    name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or_else(|_| panic!("the name {name}"))
}

/// Versions rise with time, as on a cluster where other things go on too.
pub fn version_of_write(at: Ms, index: usize) -> u64 {
    at * 10_000 + index as u64 + 1
}

pub fn version_at(at: Ms) -> u64 {
    at * 10_000 + 9999
}

/// Lacks the closing quote, so that `List` can follow.
fn type_of(kind: Kind) -> &'static str {
    KINDS.iter().find(|known| known.0 == kind).unwrap().2
}

pub fn object(object: &Object, version: u64) -> String {
    let Object { kind, name, uid, health, .. } = *object;
    let app = if object.labelled { "x" } else { "y" };
    let generation = if health == Health::Outdated { 2 } else { 1 };
    let mut more = match object.service {
        Some((service, _)) => format!(r#""labels":{{"kubernetes.io/service-name":"n{service}"}}"#),
        None => format!(r#""labels":{{"app":"{app}"}}"#),
    };
    let owner = match object.service {
        Some((service, Some(uid))) => Some(("Service", service, uid)),
        _ => (kind == Kind::Pod && object.managed).then_some(("ReplicaSet", 0, usize::MAX)),
    };
    if let Some((kind, name, uid)) = owner {
        more +=
            &format!(r#","ownerReferences":[{{"kind":"{kind}","name":"n{name}","uid":"{uid}","controller":true}}]"#);
    }
    if object.terminating {
        more += r#","deletionTimestamp":"2026-01-01T00:00:00Z""#;
    }
    let ttl = if kind == Kind::Job && object.managed { r#""spec":{"ttlSecondsAfterFinished":0},"# } else { "" };
    let identity = format!(r#""namespace":"shop","name":"n{name}","uid":"{uid}","resourceVersion":"{version}""#);
    let (kind, state) = (type_of(kind), state(kind, health));
    format!(r#"{{{kind}","metadata":{{{identity},"generation":{generation},{more}}},{ttl}{state}}}"#)
}

fn state(kind: Kind, health: Health) -> &'static str {
    use Health::{Failed, Outdated, Pending, Ready};
    match (kind, health) {
        (Kind::Url | Kind::Idle(_), _) => r#""status":{}"#,
        (Kind::Pod, Ready) => r#""status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}"#,
        (Kind::Pod, Failed) => r#""status":{"phase":"Failed"}"#,
        (Kind::Pod, _) => r#""status":{"phase":"Running","conditions":[{"type":"Ready","status":"False"}]}"#,
        (Kind::Job, Ready) => r#""status":{"conditions":[{"type":"Complete","status":"True"}]}"#,
        (Kind::Job, Failed) => r#""status":{"conditions":[{"type":"Failed","status":"True"}]}"#,
        (Kind::Job, _) => r#""status":{"active":1}"#,
        (Kind::Service, _) => r#""spec":{"type":"ClusterIP"}"#,
        (Kind::Slice, Ready) => r#""endpoints":[{"addresses":["10.0.0.1"],"conditions":{"ready":true}}]"#,
        (Kind::Slice, _) => r#""endpoints":[{"addresses":["10.0.0.1"],"conditions":{"ready":false}}]"#,
        (Kind::Deployment, Ready | Outdated) => {
            r#""spec":{"replicas":1},
            "status":{"observedGeneration":1,"replicas":1,"updatedReplicas":1,"availableReplicas":1}"#
        }
        (Kind::Deployment, Pending) => r#""spec":{"replicas":1},"status":{"observedGeneration":1,"replicas":1}"#,
        (Kind::Deployment, Failed) => {
            r#""spec":{"replicas":1},"status":{"observedGeneration":1,
            "conditions":[{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded"}]}"#
        }
        (Kind::Widget, Ready | Outdated) => {
            r#""status":{"observedGeneration":1,"conditions":[{"type":"Ready","status":"True"}]}"#
        }
        (Kind::Widget, Pending) => r#""status":{"conditions":[{"type":"Ready","status":"False"}]}"#,
        (Kind::Widget, Failed) => r#""status":{"conditions":[{"type":"Stalled","status":"True"}]}"#,
    }
}

pub fn list(kind: Kind, as_of: Ms, items: &[String], next: Option<Page>) -> String {
    let token = next.map(|Page { as_of, offset, number }| format!(r#","continue":"{as_of}.{offset}.{number}""#));
    let (kind, version, token, items) = (type_of(kind), version_at(as_of), token.unwrap_or_default(), items.join(","));
    format!(r#"{{{kind}List","metadata":{{"resourceVersion":"{version}"{token}}},"items":[{items}]}}"#)
}

pub fn event(word: &str, object: &str) -> String {
    format!("{{\"type\":\"{word}\",\"object\":{object}}}\n")
}

pub fn bookmark(kind: Kind, at: Ms) -> String {
    event("BOOKMARK", &format!(r#"{{{}","metadata":{{"resourceVersion":"{}"}}}}"#, type_of(kind), version_at(at)))
}

pub fn status(code: u16, about: Option<Name>) -> String {
    let details = about.map(|name| format!(r#""name":"n{name}""#)).unwrap_or_default();
    format!(r#"{{"kind":"Status","status":"Failure","message":"no","details":{{{details}}},"code":{code}}}"#)
}

pub fn all_groups(is_served: bool, is_stale: bool) -> String {
    let widgets = r#"{"resource":"widgets","singularResource":"widget","responseKind":{"kind":"Widget"},
        "scope":"Namespaced","verbs":["get","list","watch"],"subresources":[{"subresource":"status"}]}"#;
    let (freshness, resources) = if is_stale { ("Stale", "") } else { ("Current", widgets) };
    let version = format!(r#"{{"version":"v1","freshness":"{freshness}","resources":[{resources}]}}"#);
    let group = format!(r#"{{"metadata":{{"name":"example.com"}},"versions":[{version}]}}"#);
    format!(r#"{{"kind":"APIGroupDiscoveryList","items":[{}]}}"#, if is_served || is_stale { &group } else { "" })
}

pub fn group_names(has_widgets: bool) -> String {
    let kinds = [Kind::Deployment, Kind::Job, Kind::Slice].into_iter().chain(has_widgets.then_some(Kind::Widget));
    format!(r#"{{"kind":"APIGroupList","groups":[{}]}}"#, kinds.map(group).collect::<Vec<_>>().join(","))
}

pub fn group(kind: Kind) -> String {
    let name = paths(kind).0.trim_start_matches("/apis/");
    format!(r#"{{"kind":"APIGroup","name":"{name}","versions":[{{"version":"v1"}}]}}"#)
}

pub fn resources(kind: Kind) -> String {
    let in_group = KINDS.iter().filter(|(other, ..)| paths(*other).0 == paths(kind).0);
    let entries = in_group.map(|(kind, _, head)| {
        let (plural, kind) = (paths(*kind).1, head.rsplit('"').next().unwrap());
        format!(
            r#"{{"name":"{plural}","kind":"{kind}","namespaced":true,"verbs":["get","list","watch"]}},
            {{"name":"{plural}/status"}}"#
        )
    });
    format!(r#"{{"kind":"APIResourceList","resources":[{}]}}"#, entries.collect::<Vec<_>>().join(","))
}

/// The path of its group, and its plural.
fn paths(kind: Kind) -> (&'static str, &'static str) {
    KINDS.iter().find(|known| known.0 == kind).unwrap().1.split_once("/v1/namespaces/shop/").unwrap()
}

/// What a proxy in the way might send with a 200.
pub const GARBAGE: [&str; 4] = ["<html>Welcome</html>", "{}", r#"{"items":[]}"#, r#"{"type":"ADDED","object":{}}"#];
