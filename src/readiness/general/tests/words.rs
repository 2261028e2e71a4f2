use super::super::words::Meaning::{self, *};
use super::super::words::{is_about_whole, words};

#[test]
fn a_name_is_split_however_it_is_spelt() {
    for (name, expected) in [
        ("DNSReady", "dns ready"),
        ("example.com/ConfigInSync", "config insync"),
        ("NOT_READY", "not ready"),
        ("up-to-date", "uptodate"),
        ("Failed to pull example.com/app.", "failed to pull example com app"),
        ("Überfällig", "Überfällig"),
        ("", ""),
    ] {
        assert_eq!(words(name).join(" "), expected);
    }
}

#[test]
fn a_name_is_read_as_a_human_would() {
    for (meaning, names) in [
        (Working, &["Ready", "AllReplicasReady", "FailureDomainsReady", "HEALTH_OK"][..]),
        (Succeeded, &["UpgradeSucceeded", "ScalingCompleted"]),
        (Applied, &["ResourceSynced", "ConfigUpToDate"]),
        (Step, &["NoErrors", "NotDegraded", "CompletedWithoutErrors"]),
        (Changing, &["UpdateInProgress", "WaitingForPodsReady", "Draining"]),
        (Lacking, &["NotReady", "Unhealthy", "PartiallyReady", "OutOfSync", "NoReplicasAvailable"]),
        (
            Failure,
            &["FailedResize", "FailedToBecomeReady", "CompletedWithErrors", "SecretNotFound", "CrashLoopBackOff"],
        ),
        (Unknown, &["", "ReadyToDrain", "UpgradeAvailable", "Failover", "ContinuousArchiving", "Unique"]),
    ] {
        for name in names {
            assert_eq!(Meaning::of(name), meaning, "{name}");
        }
    }
}

#[test]
fn a_subject_is_the_whole_object_or_a_part() {
    for name in ["Ready", "WidgetReady", "AllReplicasReady", "currentState"] {
        assert!(is_about_whole(name, "BigWidget"), "{name}");
    }
    for name in ["CertificateReady", "WidgetBackupReady", "desiredState"] {
        assert!(!is_about_whole(name, "BigWidget"), "{name}");
    }
}
