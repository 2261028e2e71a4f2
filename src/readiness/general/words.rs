//! What a name says. The API conventions give a condition no polarity, but ask that its name make sense to a human,
//! so we read it as one would. Phases and reasons are written in the same words.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It works: Ready, Healthy.
    Working,
    /// It has ended well: Succeeded, Complete.
    Succeeded,
    /// Good for a service, and "not done yet" for a run: Running, Active.
    Running,
    /// The controller has done what the spec asks, which says nothing of the Pods that it made: Synced, Deployed.
    Applied,
    /// The spec was found good. That is all there is to some configuration, and only the start of anything else.
    Accepted,
    /// Good news that proves nothing: Initialized, NoErrors.
    Step,
    /// Updating, RollingRestart.
    Changing,
    /// Short of working, though nothing may be broken: Paused, NotReady.
    Lacking,
    Failure,
    Unknown,
}

use Meaning::{Accepted, Applied, Changing, Failure, Lacking, Running, Step, Succeeded, Unknown, Working};

#[rustfmt::skip]
const VOCABULARY: &[(Meaning, &str)] = &[
    (Working, "ready available healthy established bound green ok online operational"),
    (Succeeded, "succeeded successful successfully success complete completed"),
    (Running, "running serving active"),
    (Applied, "synced synchronized insync uptodate reconciled applied programmed configured deployed installed \
        provisioned"),
    (Accepted, "valid accepted admitted"),
    (Step, "initialized scheduled created started validated verified resolved approved passed connected reachable \
        listening monitoring replicating watching streaming leading following"),
    (Changing, "reconciling progressing inprogress pending waiting creating initializing provisioning installing \
        deploying starting restarting updating upgrading rolling scaling resizing migrating restoring recovering \
        replacing resuming retrying stopping deleting terminating"),
    (Lacking, "paused suspended stopped hibernated shutdown terminated deleted inactive incomplete outdated outofsync \
        stale offline down unknown yellow"),
    (Failure, "fail failed failing failure failures error errors errored err invalid degraded stalled terminal fatal \
        broken crash crashed red denied rejected refused blocked conflict conflicted missing notfound lost expired \
        exceeded timeout timedout aborted cancelled canceled misconfigured irreconcilable unschedulable unable \
        backoff"),
];

/// Subjects that mean the whole object, as in ResourceSynced or AllReplicasReady.
const WHOLE: &str = "is all current overall condition resource resources cluster components replicas pods workload \
    deployment stateful set reconcile reconciliation sync install";

impl Meaning {
    pub fn of(name: &str) -> Meaning {
        let words = words(name);
        // ReadyToApply and AvailableForRestore are not Ready, and FailedToBecomeReady is read up to Failed.
        let is_qualified = words.iter().any(|word| word == "to" || word == "for");
        let meanings: Vec<Meaning> = (0..words.len()).map(|index| meaning_at(&words, index)).collect();
        let last = meanings.last().copied().unwrap_or(Unknown);
        // The last word is the predicate, and the rest its subject: UpgradeSucceeded, FailureDomainsReady.
        if last.is_good() && !is_qualified {
            // UpdateAvailable is an offer, and False on what is up to date.
            let is_offer = words.ends_with(&["available".into()]) && has_any(&words, "update updates upgrade version");
            return if is_offer { Unknown } else { last };
        }
        // The conventions keep present participles for transitions. In a longer name, as in ContinuousArchiving,
        // one is as likely to be a feature.
        let otherwise =
            if matches!(&words[..], [only] if only.ends_with("ing") && only != "warning") { Changing } else { Unknown };
        [Failure, Lacking, Changing].into_iter().find(|bad| meanings.contains(bad)).unwrap_or(otherwise)
    }

    /// As a condition, it is normally True.
    pub fn is_good(self) -> bool {
        matches!(self, Working | Succeeded | Running | Applied | Accepted | Step)
    }

    /// As a condition, it is normally False.
    pub fn is_bad(self) -> bool {
        matches!(self, Changing | Lacking | Failure)
    }
}

fn meaning_at(words: &[String], index: usize) -> Meaning {
    let look_up = |word: &str| VOCABULARY.iter().find(|(_, known)| is_in(word, known)).map(|(meaning, _)| *meaning);
    let word = &words[index];
    let Some(meaning) = look_up(word) else {
        let undoes_good = word.strip_prefix("un").and_then(look_up).is_some_and(Meaning::is_good);
        return if undoes_good { Lacking } else { Unknown };
    };
    if meaning.is_good() && has_any(&words[..index], "no not partially") {
        Lacking
    } else if has_any(&words[..index], "no not without") {
        Step
    } else {
        meaning
    }
}

/// Whether a name such as WidgetReady speaks of the whole object, and not of a part as CertificateReady does.
pub fn is_about_whole(name: &str, kind: &str) -> bool {
    let (mut subject, kind) = (words(name), words(kind));
    subject.pop();
    subject.iter().all(|word| kind.contains(word) || is_in(word, WHOLE))
}

pub fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_in(word, list))
}

/// The words of `DNSReady`, `example.com/InSync`, `NOT_READY` or `in progress`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    // A name is short. The limit bounds the work on a field that holds a whole log.
    const LONGEST: usize = 128;
    let has_domain = |(domain, _): &(&str, &str)| !domain.contains(' ');
    let name = name.trim_end_matches('.');
    let name = name.rsplit_once(['/', '.']).filter(has_domain).map_or(name, |(_, name)| name);
    let letters: Vec<char> = name.chars().take(LONGEST).collect();
    let mut spaced = String::from(" ");
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && !letters[index - 1].is_uppercase();
        let precedes_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = letter.is_uppercase() && (follows_lower || precedes_lower);
        if (starts_word || !letter.is_alphanumeric()) && !spaced.ends_with(' ') {
            spaced.push(' ');
        }
        if letter.is_alphanumeric() {
            spaced.push(letter.to_ascii_lowercase());
        }
    }
    for phrase in [" up to date", " out of sync", " in sync", " in progress", " not found", " timed out", " back off"] {
        spaced = spaced.replace(phrase, &format!(" {}", phrase.replace(' ', "")));
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
