//! What is kept of one Pod while a list is read.

use crate::k8s::{object::Fields, owners};
use crate::model::evidence::{PodState, Revision, Stage, Suspect};
use crate::model::update::Seen;
use crate::plan::Patience;
use crate::readiness::{pod, settling, trouble};
use crate::text::abridge;
use serde_json::Value;

const MAX_TROUBLE_BYTES: usize = 500;

#[derive(Clone)]
pub struct Found {
    pub state: PodState,
    pub ending: Option<Ending>,
    /// Only under `WAIT_FAIL_STUCK_AFTER`.
    pub suspect: Option<Suspect>,
    /// No container has started, as when a volume cannot be mounted.
    pub is_being_created: bool,
    pub controller: Option<Controller>,
    /// The labels by which its controller tells its revision.
    pub hash: Box<str>,
    pub template_generation: Box<str>,
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    Succeeded,
    Failed(String),
    /// An eviction or a preemption is no fault of the Pod's.
    Disrupted,
}

#[derive(Clone)]
pub struct Controller {
    /// With its group, as in `apps/Deployment`, or `/ReplicationController`.
    pub kind: String,
    pub name: String,
    pub uid: String,
}

impl Controller {
    pub fn of(object: &Value) -> Option<Self> {
        let owner = owners::controller(object)?;
        let kind = format!("{}/{}", owner.group, owner.kind);
        Some(Controller { kind, name: owner.name.into(), uid: owner.uid.into() })
    }
}

impl Found {
    pub fn of(seen: &Seen, patience: Patience) -> Self {
        let object = &seen.object;
        let stage = if object.is_terminating() {
            Stage::Terminating
        } else if pod::is_outstanding(object) {
            Stage::Unready(words(&trouble::trouble(object)).into())
        } else {
            let unsettled = settling::unsettled(object, patience.settle, seen.server_time);
            Stage::Ready { unsettled, restarts: trouble::restarts(object).map(Into::into) }
        };
        let ending = ending(object);
        let is_in_doubt = matches!(stage, Stage::Unready(_) | Stage::Ready { unsettled: Some(_), .. });
        let is_watched = is_in_doubt && ending.is_none() && patience.fail_stuck_after.is_some();
        let hash = object.label("controller-revision-hash").or(object.label("pod-template-hash"));
        Found {
            state: PodState {
                name: object.name().into(),
                uid: object.uid().into(),
                revision: Revision::Unknown,
                stage,
            },
            ending,
            suspect: if is_watched { suspect(object) } else { None },
            is_being_created: is_watched && trouble::is_being_created(object),
            controller: Controller::of(object),
            hash: hash.unwrap_or_default().into(),
            template_generation: object.label("pod-template-generation").unwrap_or_default().into(),
        }
    }

    pub fn is_live(&self) -> bool {
        self.ending.is_none() && !matches!(self.state.stage, Stage::Terminating)
    }

    pub fn stuck_on(&self, trouble: String) -> Suspect {
        let PodState { name, uid, .. } = &self.state;
        Suspect {
            id: uid.clone(),
            who: Some(format!("pod/{name}").into()),
            trouble,
            is_stuck: true,
            crashes: 0,
            replicas: 1,
        }
    }
}

fn ending(object: &Value) -> Option<Ending> {
    let is_disrupted = object.condition("DisruptionTarget").is_some_and(|disruption| disruption.is_true());
    match object.text("status.phase") {
        "Succeeded" => Some(Ending::Succeeded),
        "Failed" if is_disrupted || object.is_terminating() => Some(Ending::Disrupted),
        "Failed" => Some(Ending::Failed(words(&trouble::trouble(object)))),
        _ => None,
    }
}

fn suspect(object: &Value) -> Option<Suspect> {
    let (stuck, crashes) = (trouble::stuck(object), trouble::crashes(object));
    let trouble = match &stuck {
        Some(stuck) => words(stuck),
        None if crashes > 0 => trouble::restarts(object).unwrap_or_else(|| words(&trouble::trouble(object))),
        None => return None,
    };
    let (id, who) = (object.uid().into(), Some(format!("pod/{}", object.name()).into()));
    Some(Suspect { id, who, trouble, is_stuck: stuck.is_some(), crashes, replicas: 1 })
}

fn words(trouble: &trouble::Trouble) -> String {
    abridge(&trouble.to_string(), MAX_TROUBLE_BYTES)
}
