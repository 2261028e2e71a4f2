//! Everything that happens to one run, fixed before it starts: the configuration, the writes and the faults.

use std::{collections::BTreeMap, fmt};

/// Milliseconds, of a span or since the start of the run.
pub type Ms = u64;
pub const SECOND: Ms = 1000;
/// An object's name is `n` and this number.
pub type Name = usize;
/// So many names of a kind share a read.
pub const CROWD: usize = 8;

pub struct History {
    pub targets: Vec<Target>,
    pub timeout: Option<Ms>,
    pub watch_timeout: Ms,
    pub stable_for: Ms,
    pub fail_fast: bool,
    pub role: Role,
    /// How many may be open at once, if that is too few to watch every view.
    pub connections: Option<usize>,
    /// One way.
    pub latency: Ms,
    /// The server may send fewer objects than were asked for.
    pub page_size: usize,
    /// In order. Those at time 0 are there before the run.
    pub writes: Vec<Write>,
    /// When the custom kind is not served.
    pub unserved: Vec<Span>,
    pub faults: Vec<Fault>,
    /// When the process stands still and then finds that the clock has jumped.
    pub stalls: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Pod,
    Deployment,
    Job,
    Service,
    Slice,
    Widget,
    /// Not in the cluster. It answers well while its object is ready.
    Url,
    /// One of the other kinds that `all` stands for. They have no objects.
    Idle(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    pub kind: Kind,
    /// For slices, the name of their Service.
    pub name: Option<Name>,
    /// Only objects with the label `app=x`.
    pub labelled: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub query: Query,
    pub wish: Wish,
    pub min_objects: Option<usize>,
    pub assume_done_after: Option<Ms>,
    /// The custom kind is spelt with its group, which takes another way through discovery.
    pub names_group: bool,
    /// `all` is one target to the gate. Here it is one for each kind, of which all but one may match nothing.
    pub among_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wish {
    Ready,
    Exists,
    Deleted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Full,
    NoWatch,
    OnlyGet,
    /// With `resourceNames`, so that a shared read is refused.
    OnlyNames,
    /// The same, but it may list every object.
    WatchesNames,
}

/// One version of an object, or its removal in the state that it last had.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub at: Ms,
    pub object: Object,
    pub removes: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub kind: Kind,
    pub name: Name,
    /// The index of the write that created it.
    pub uid: usize,
    /// Like the uid, but new as well when the label changes: a selector sees each stay as an object of its own.
    pub stay: usize,
    pub labelled: bool,
    pub health: Health,
    pub terminating: bool,
    /// A Job has a TTL, a Pod has a controller.
    pub managed: bool,
    /// The Service of a slice, and its uid if it owns the slice.
    pub service: Option<(Name, Option<usize>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Health {
    Pending,
    /// The status says ready, but of an earlier spec.
    Outdated,
    Ready,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub from: Ms,
    pub until: Ms,
}

/// Strikes `percent` of the requests in its span and scope, and watches that are open when it begins.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub span: Span,
    pub effect: Effect,
    pub kind: Option<Kind>,
    pub verb: Option<Verb>,
    pub percent: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Get,
    List,
    Watch,
    Discover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Down,
    /// No answer, ever.
    Hang,
    /// The answer starts, and the connection then dies with no sign.
    Silence,
    Slow(Ms),
    Status(u16),
    RetryAfter(Ms),
    /// Versions older than now are forgotten: 410 for a later page, and for a watch as an event or a status.
    Compaction {
        as_event: bool,
    },
    /// A watch ends cleanly, but early.
    Close,
    /// The answer stops halfway, as if that were all.
    Cut,
    Garbage,
    /// Discovery cannot say what the custom kind's group serves.
    StaleDiscovery,
}

impl Span {
    pub fn contains(self, at: Ms) -> bool {
        (self.from..self.until).contains(&at)
    }
}

impl Query {
    pub fn matches(self, object: &Object) -> bool {
        let name = object.service.map_or(object.name, |(service, _)| service);
        object.kind == self.kind && self.name.is_none_or(|wanted| wanted == name) && (object.labelled || !self.labelled)
    }
}

impl History {
    /// How many writes there have been by the end of the millisecond `at`. Such a count names a state of the cluster.
    pub fn moment(&self, at: Ms) -> usize {
        self.writes.partition_point(|write| write.at <= at)
    }

    /// The writes that hold what `query` matches at `moment`, by name.
    pub fn matching(&self, query: Query, moment: usize) -> Vec<usize> {
        let mut latest = BTreeMap::new();
        for (index, write) in self.writes[..moment].iter().enumerate() {
            let may_match = query.kind == Kind::Slice || query.name.is_none_or(|name| name == write.object.name);
            if write.object.kind == query.kind && may_match {
                latest.insert(write.object.name, index);
            }
        }
        let is_there = |index: &usize| !self.writes[*index].removes && query.matches(&self.writes[*index].object);
        latest.into_values().filter(is_there).collect()
    }

    pub fn serves(&self, kind: Kind, at: Ms) -> bool {
        kind != Kind::Widget || !self.unserved.iter().any(|span| span.contains(at))
    }

    pub fn has_crowd(&self) -> bool {
        self.targets.len() >= CROWD
    }

    /// As written in `WAIT_FOR`.
    pub fn wait_for(&self) -> String {
        let mut lines: Vec<String> = self.targets.iter().map(ToString::to_string).collect();
        lines.dedup();
        lines.join("\n")
    }

    /// For how much of `from..until` the process stood still.
    pub fn stalled(&self, from: Ms, until: Ms) -> Ms {
        self.stalls.iter().map(|stall| stall.until.min(until).saturating_sub(stall.from.max(from))).sum()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Query { kind, name, labelled } = self.query;
        match kind {
            _ if self.among_all => write!(out, "- {{kind: all")?,
            Kind::Url => return write!(out, "- {{url: 'http://n{}/'}}", name.unwrap()),
            Kind::Widget if self.names_group => write!(out, "- {{kind: widgets.example.com")?,
            _ => write!(out, "- {{kind: {kind:?}")?,
        }
        name.map_or(Ok(()), |name| write!(out, ", name: n{name}"))?;
        if labelled {
            write!(out, ", selector: app=x")?;
        }
        self.min_objects.map_or(Ok(()), |count| write!(out, ", minObjects: {count}"))?;
        self.assume_done_after.map_or(Ok(()), |after| write!(out, ", assumeDoneAfter: {}", after / SECOND))?;
        write!(out, ", for: {}}}", format!("{:?}", self.wish).to_lowercase())
    }
}

impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let History { timeout, watch_timeout, stable_for, fail_fast, role, connections, latency, page_size, .. } = self;
        writeln!(out, "{}", self.wait_for())?;
        writeln!(out, "timeout {timeout:?}, watch {watch_timeout}, stable for {stable_for}, fail fast {fail_fast}")?;
        writeln!(out, "role {role:?}, connections {connections:?}, latency {latency}, pages of {page_size}")?;
        writeln!(out, "Widget unserved {:?}, stalls {:?}", self.unserved, self.stalls)?;
        self.faults.iter().try_for_each(|fault| writeln!(out, "{fault:?}"))?;
        self.writes.iter().enumerate().try_for_each(|(index, write)| writeln!(out, "{:>7} #{index} {write}", write.at))
    }
}

impl fmt::Display for Write {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Object { kind, name, uid, labelled, health, terminating, managed, service, .. } = self.object;
        write!(out, "{kind:?}/n{name} uid {uid} {health:?}")?;
        service.map_or(Ok(()), |service| write!(out, " of {service:?}"))?;
        let flags =
            [(labelled, "app=x"), (managed, "managed"), (terminating, "terminating"), (self.removes, "REMOVED")];
        flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, flag)| write!(out, " {flag}"))
    }
}
