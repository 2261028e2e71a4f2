//! What a target's other views say about one of its objects.
//!
//! | Object | Is joined with | By |
//! |---|---|---|
//! | A Service | Its EndpointSlices | The Service's name |
//! | A Service, under `all` or in a manifest | The workloads whose Pods it selects | Labels |
//! | A Pod, under `all` | Its Job, if that is left out | The Job's uid |

use super::matched::Observation;
use super::view::{ViewState, ViewStatus};
use crate::model::criteria::MinReplicas;
use crate::model::fact::{Details, Fact, Judgement, Service, Slice, Workload};
use crate::model::verdict::{Caveat, State, Verdict};
use crate::readiness::endpoints;
use crate::readiness::shared;
use std::rc::Rc;

/// Where to look, as indices of views.
#[derive(Default)]
pub struct Joins {
    pub slices: Option<usize>,
    pub can_do_without_slices: bool,
    pub workloads: Vec<usize>,
    /// With the target's place among the uses of that view.
    pub jobs: Option<(usize, usize)>,
    pub min_replicas: Option<MinReplicas>,
}

impl Joins {
    /// `slot` is the target's place among the uses of the view that `fact` came from.
    pub fn observe(&self, fact: &Rc<Fact>, slot: usize, views: &[ViewState]) -> Observation {
        let own = &fact.judgements[slot];
        let asks_endpoints = **own == Judgement::AskEndpoints;
        let joined = match &fact.details {
            Details::Service(service) => {
                let verdict = match &**own {
                    Judgement::AskEndpoints => Some(self.service_verdict(fact, service, views)),
                    Judgement::Verdict(verdict) if service.lacks_address => Some(verdict.clone()),
                    _ => None,
                };
                verdict.map(|verdict| shared(Judgement::Verdict(with_word_on_address(verdict, service))))
            }
            Details::PodOfJob { job } => self.jobs.and_then(|(view, slot)| {
                let of_job = &views[view].index.under(job).next()?.judgements[slot];
                matches!(**of_job, Judgement::Unrelated(_)).then(|| of_job.clone())
            }),
            _ => None,
        };
        Observation { fact: fact.clone(), judgement: joined.unwrap_or_else(|| own.clone()), asks_endpoints }
    }

    fn service_verdict(&self, fact: &Fact, service: &Service, views: &[ViewState]) -> Verdict {
        if self.slices.is_some_and(|view| matches!(views[view].status, ViewStatus::Withheld)) {
            return self.verdict_by_workloads(service, views);
        }
        let filed = self.slices.into_iter().flat_map(|view| views[view].index.under(&fact.key));
        let slices = filed.filter_map(|slice| slice_of(slice)).filter(|slice| slice.serves(&fact.key, &fact.uid));
        let slices: Vec<_> = slices.map(|slice| &slice.endpoints).collect();
        // An endpoint that is not on its way out belongs to some Pod that is meant to serve, which we may not see.
        let is_vacant = slices.iter().all(|slice| slice.usable.is_empty() && slice.unusable == slice.terminating);
        if is_vacant && self.min_replicas.is_none() && self.is_scaled_to_zero(service, views) {
            return Verdict::ready("it needs no endpoint, as the workloads that it selects want no Pods");
        }
        endpoints::verdict(&slices, &service.ports, self.min_replicas)
    }

    fn verdict_by_workloads(&self, service: &Service, views: &[ViewState]) -> Verdict {
        let by_workloads = |state, found| Verdict::new(state, format!("{found} (its endpoints may not be read)"));
        if self.workloads.is_empty() {
            by_workloads(State::Ready, "it selects a workload of the manifest")
        } else if self.is_scaled_to_zero(service, views) {
            by_workloads(State::Ready, "its workloads want no Pods")
        } else if self.selected(service, views).iter().any(|workload| workload.has_ready_pod) {
            by_workloads(State::Ready, "its workloads have a ready Pod")
        } else {
            by_workloads(State::Pending, "it selects no workload with a ready Pod")
        }
    }

    /// Whether `service` selects the Pods of some workload, and none of those wants any.
    fn is_scaled_to_zero(&self, service: &Service, views: &[ViewState]) -> bool {
        let selected = self.selected(service, views);
        !selected.is_empty() && selected.iter().all(|workload| !workload.wants_pods)
    }

    fn selected<'a>(&self, service: &Service, views: &'a [ViewState]) -> Vec<&'a Workload> {
        let candidates = self.workloads.iter().flat_map(|view| {
            let index = &views[*view].index;
            let rarest_label = service.selector.iter().min_by_key(|label| index.count_under(label));
            rarest_label.into_iter().flat_map(|label| index.under(label))
        });
        let workloads = candidates.filter_map(|fact| workload_of(fact));
        workloads.filter(|workload| service.selector.iter().all(|label| workload.pod_labels.contains(label))).collect()
    }
}

fn with_word_on_address(verdict: Verdict, service: &Service) -> Verdict {
    if !verdict.is_ready() || !service.lacks_address {
        return verdict;
    }
    Verdict::ready(format!("{}, but its load balancer has no address yet", verdict.reason)).with(Caveat::Remark)
}

fn slice_of(fact: &Fact) -> Option<&Slice> {
    if let Details::Slice(slice) = &fact.details { Some(slice) } else { None }
}

fn workload_of(fact: &Fact) -> Option<&Workload> {
    if let Details::Workload(workload) = &fact.details { Some(workload) } else { None }
}
