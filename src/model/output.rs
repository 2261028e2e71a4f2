//! What `-o` prints of the objects that passed.

use crate::k8s::{jsonpath::Template, kind::Kind};

#[derive(Clone)]
pub enum Output {
    Name,
    JsonPath(Template),
}

/// `kubectl apply` keeps a copy of the data in the last of these.
const SECRET_DATA: [&[&str]; 3] =
    [&["data"], &["stringData"], &["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"]];

impl Output {
    pub fn template(&self) -> Option<&Template> {
        if let Output::JsonPath(template) = self { Some(template) } else { None }
    }

    pub fn may_print_secret_data(&self) -> bool {
        self.template().is_some_and(|template| SECRET_DATA.iter().any(|path| template.may_read(path)))
    }

    /// A Secret is fetched whole only for the two other fields that it has.
    pub fn needs_more_than_metadata(&self, kind: &Kind) -> bool {
        self.template().is_some_and(|it| !kind.is("Secret") || it.may_read(&["type"]) || it.may_read(&["immutable"]))
    }
}
