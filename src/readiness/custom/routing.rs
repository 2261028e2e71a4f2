//! Gateway API and OpenShift routes, whose conditions sit in one list for each listener, parent or router.

use super::evidence::{Conditions, Judged, Step, pending_if};
use crate::model::object::{Fields, join_present};
use crate::model::verdict::Verdict;
use serde_json::Value;

pub fn gateway_class(object: &Value) -> Judged {
    Conditions::of(object).require("Accepted")
}

pub fn gateway(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    sound(conditions)?;
    let programmed = conditions.require("Programmed")?;
    for listener in object.items("status.listeners") {
        sound(Conditions::within(listener, object)).map_err(|why| about("listener", listener.text("name"), why))?;
    }
    Ok(programmed)
}

pub fn route(object: &Value) -> Judged {
    let (wanted, parents) = (object.items("spec.parentRefs"), object.items("status.parents"));
    let answers = |parent: &Value, reference| is_same_parent(&parent["parentRef"], reference, object.namespace());
    for reference in wanted {
        if !parents.iter().any(|parent| answers(parent, reference)) {
            return Err(about("parent", reference.text("name"), Verdict::pending("has not seen the route")));
        }
    }
    pending_if(parents.is_empty(), "no parent has seen the route")?;
    // An entry can outlive the reference that it answered. A route for default gateways has no references.
    for parent in parents {
        if wanted.is_empty() || wanted.iter().any(|reference| answers(parent, reference)) {
            accepted(parent, "parentRef.name", object)?;
        }
    }
    Ok(Verdict::ready("accepted by every parent"))
}

fn is_same_parent(left: &Value, right: &Value, own_namespace: &str) -> bool {
    let same = |field: &str, default: &str| {
        left[field].as_str().unwrap_or(default) == right[field].as_str().unwrap_or(default)
    };
    same("name", "")
        && same("kind", "Gateway")
        && same("sectionName", "")
        // A manifest given to `judge` may name no namespace, and then there is no default to compare with.
        && (own_namespace.is_empty() || same("namespace", own_namespace))
        // Not every controller repeats the port.
        && (left["port"].is_null() || left["port"] == right["port"])
}

pub fn policy(object: &Value) -> Judged {
    let ancestors = object.items("status.ancestors");
    pending_if(ancestors.is_empty(), "no gateway has seen the policy")?;
    ancestors.iter().try_for_each(|ancestor| accepted(ancestor, "ancestorRef.name", object))?;
    Ok(Verdict::ready("accepted by every gateway"))
}

pub fn openshift_route(object: &Value) -> Judged {
    let routers = object.items("status.ingress");
    pending_if(routers.is_empty(), "no router has seen the route")?;
    for router in routers {
        let admitted = Conditions::within(router, object).require("Admitted");
        admitted.map_err(|why| about("router", router.text("routerName"), why))?;
    }
    Ok(Verdict::ready("admitted by every router"))
}

fn accepted(entry: &Value, name_path: &str, object: &Value) -> Step {
    let conditions = Conditions::within(entry, object);
    let outcome = conditions.require("Accepted").and_then(|_| sound(conditions));
    outcome.map_err(|why| about("parent", entry.text(name_path), why))
}

fn sound(conditions: Conditions) -> Step {
    conditions.agree(&["Accepted", "ResolvedRefs", "Programmed"])?;
    conditions.forbid(&["Conflicted", "PartiallyInvalid"])
}

fn about(part: &str, name: &str, why: Verdict) -> Verdict {
    Verdict::pending(join_present(&format!("{part} {name}"), &why.reason))
}
