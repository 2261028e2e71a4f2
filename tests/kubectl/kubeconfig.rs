//! Kubeconfigs that kubectl reads, however they were written.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::front::*;
use crate::*;

/// Each `#name` marks a place where a case may add its text.
const TEMPLATE: &str = "\
#start
apiVersion: v1
kind: Config
clusters:
#clusters
- name: test
  cluster:
    server: $SERVER
    certificate-authority: $CA
    #cluster
users:
#users
- name: test
  user:
    token: $TOKEN
    #user
contexts:
#contexts
- name: test
  context:
    cluster: test
    user: test
    namespace: $NAMESPACE
current-context: test
#end
";

const CA: &str = "certificate-authority: $CA";
const TOKEN: &str = "token: $TOKEN";

/// The template with `old` replaced by `new`.
fn edited(ns: &Namespace, (old, new): (&str, &str)) -> String {
    assert_contains(TEMPLATE, &[old]);
    let data = |name| BASE64_STANDARD.encode(ns.cluster.read(name));
    TEMPLATE
        .replace(old, new)
        .replace("$SERVER", &ns.cluster.server)
        .replace("$ADDRESS", &ns.cluster.address().to_string())
        .replace("$CA_DATA", &data("ca.crt"))
        .replace("$ADMIN_DATA", &format!("client-certificate-data: {}", data("admin.crt")))
        .replace("$KEY_DATA", &format!("client-key-data: {}", data("admin.key")))
        .replace("$CA", ns.cluster.file("ca.crt").to_str().unwrap())
        .replace("$TOKEN", &ns.cluster.admin_token)
        .replace("$NAMESPACE", &ns.name)
}

fn gate_reading(kubeconfig: impl AsRef<[u8]>) -> Gate {
    Gate::waiting_for(TARGET).env_file("KUBECONFIG", kubeconfig)
}

#[track_caller]
fn assert_both_read(edits: &[(&str, &str)]) {
    let ns = ready_namespace();
    each(edits.iter().map(|edit| (edit.1, edited(&ns, *edit))), |text| assert_both_pass(gate_reading(text)));
}

#[test]
fn an_odd_context_that_is_not_used_spoils_nothing() {
    assert_both_read(&[
        ("#contexts", "- {name: no-cluster, context: {user: test}}"),
        ("#contexts", "- {context: {cluster: test, user: test}}"),
        ("#contexts", "- {name: bare}\n- {name: nothing, context: null}\n- {name: empty, context: {}}"),
        ("#contexts", "- {name: dangling, context: {cluster: gone, user: gone, namespace: Not A Name}}"),
        ("#contexts", "- null"),
    ]);
}

#[test]
fn an_odd_cluster_that_is_not_used_spoils_nothing() {
    assert_both_read(&[
        ("#clusters", "- {name: bare}\n- {name: nothing, cluster: null}\n- {cluster: {}}"),
        ("#clusters", "- {name: odd, cluster: {server: not a url, proxy-url: '::', certificate-authority: absent}}"),
        ("#clusters", "- {name: odd, cluster: {extensions: [{name: bare}, {extension: [1, {2: 3}]}]}}"),
    ]);
}

#[test]
fn an_odd_user_that_is_not_used_spoils_nothing() {
    assert_both_read(&[
        ("#users", "- {name: bare}\n- {name: nothing, user: null}\n- {user: {}}"),
        ("#users", "- {name: odd, user: {auth-provider: {name: gcp, config: null}}}"),
        ("#users", "- {name: odd, user: {auth-provider: {config: {expiry: 2020-01-01T00:00:00Z, key: null}}}}"),
        ("#users", "- {name: odd, user: {exec: {command: absent, interactiveMode: ''}}}"),
        ("#users", "- {name: odd, user: {exec: {interactiveMode: Sometimes, args: null, env: [{value: null}]}}}"),
        ("#users", "- {name: odd, user: {tokenFile: absent, client-key: absent, as-groups: [null]}}"),
    ]);
}

#[test]
fn unknown_keys_and_a_missing_header_spoil_nothing() {
    assert_both_read(&[
        ("apiVersion: v1\nkind: Config\n", ""),
        ("#end", "preferences: {colors: true, editor: vi}\nextensions: [{name: bare}]\n7: [unknown]"),
        ("#user\n", "Token: keys-are-case-sensitive\n"),
    ]);
}

#[test]
fn only_the_first_document_is_read() {
    assert_both_read(&[
        ("#start", "%YAML 1.1\n---"),
        ("#end", "---"),
        ("#end", "..."),
        ("#end", "---\ncurrent-context: other"),
        ("#end", "---\nnot: [even, YAML"),
    ]);
}

#[test]
fn the_last_of_a_repeated_key_wins() {
    assert_both_read(&[
        ("#start", "current-context: other"),
        ("#start", "users: [{name: test, user: {token: wrong}}]"),
        (TOKEN, "token: wrong\n    token: $TOKEN"),
        ("  user:\n", "  user: {as: mappings-are-not-merged}\n  user:\n"),
    ]);
}

#[test]
fn booleans_are_those_of_yaml_1_1() {
    let ns = ready_namespace();
    let skipping = |word| gate_reading(edited(&ns, (CA, &format!("insecure-skip-tls-verify: {word}"))));
    let words = [("yes", true), ("On", true), ("y", true), ("TRUE", true), ("no", false), ("OFF", false), ("n", false)];
    each(words.map(|case| (case.0, case)), |(word, skips)| match skips {
        true => assert_both_pass(skipping(word)),
        false => assert_contains(&assert_both_fail(skipping(word), "unknown authority").stderr, &["certificate"]),
    });
}

#[test]
fn a_yaml_1_1_boolean_may_be_in_any_field_and_is_text_when_quoted() {
    assert_both_read(&[("#cluster\n", "disable-compression: yes\n"), ("test", "'yes'")]);
}

#[test]
fn merge_keys_and_aliases_are_followed() {
    assert_both_read(&[
        (TOKEN, "<<: {token: $TOKEN}"),
        (TOKEN, "x: &shared {token: $TOKEN}\n    <<: *shared"),
        (TOKEN, "x: &secret $TOKEN\n    token: *secret"),
        (TOKEN, "<<: {<<: {token: $TOKEN}}"),
        (TOKEN, "<<: [{token: $TOKEN}, {token: wrong}]"),
        (TOKEN, "<<: {token: wrong}\n    token: $TOKEN"),
        // Against YAML's own rule, a merge overrides the keys above it.
        (TOKEN, "token: wrong\n    <<: {token: $TOKEN}"),
        ("current-context: test", "<<: {current-context: test}"),
    ]);
}

#[test]
fn a_null_or_empty_field_is_unset() {
    assert_both_read(&[
        ("#cluster\n", "certificate-authority-data: ''\n    tls-server-name: ''\n    proxy-url: ''\n"),
        ("#cluster\n", "certificate-authority-data:\n    tls-server-name:\n    proxy-url:\n"),
        ("#user\n", "tokenFile: ''\n    username: ''\n    password: ''\n    as: ''\n    as-uid: ''\n"),
        ("#user\n", "tokenFile:\n    username:\n    password:\n    as:\n    as-groups:\n    as-user-extra:\n"),
        ("#user\n", "client-certificate: ''\n    client-key: ''\n"),
        ("#user\n", "client-certificate-data: ''\n    client-key-data: ''\n"),
        ("#cluster\n", "insecure-skip-tls-verify:\n    disable-compression: ~\n    extensions: null\n"),
        ("#user\n", "exec: null\n    auth-provider: null\n    as-groups: []\n    as-user-extra: {}\n"),
        ("#end", "preferences: null\nextensions: null"),
        (CA, "certificate-authority: ''\n    certificate-authority-data: $CA_DATA"),
        (TOKEN, "token: ''\n    $ADMIN_DATA\n    $KEY_DATA"),
    ]);
}

#[test]
fn the_file_may_be_saved_as_windows_does() {
    let text = edited(&ready_namespace(), ("#start\n", ""));
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let cases: [(_, Vec<u8>); 4] = [
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("UTF-8 with a BOM", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ];
    each(cases, |bytes| assert_both_pass(gate_reading(bytes)));
}

#[test]
fn base64_may_be_wrapped_over_lines() {
    let ns = ready_namespace();
    each([("LF", "\n"), ("CRLF", "\r\n")], |newline| {
        let wrapped = |name| {
            let data = BASE64_STANDARD.encode(ns.cluster.read(name));
            data.as_bytes().chunks(64).map(|line| String::from_utf8_lossy(line) + newline).collect::<String>()
        };
        let user = json!({"client-certificate-data": wrapped("admin.crt"), "client-key-data": wrapped("admin.key")});
        let cluster = json!({"server": ns.cluster.server, "certificate-authority-data": wrapped("ca.crt")});
        assert_both_pass(gate(&Kubeconfig { cluster, user, ..ns.kubeconfig() }));
    });
}

#[test]
fn the_server_may_be_spelt_loosely() {
    assert_both_read(&[("$SERVER", "$SERVER/"), ("$SERVER", "HTTPS://$ADDRESS")]);
}

#[test]
fn a_server_with_no_scheme_is_plain_http_and_is_sent_no_token() {
    let ns = ready_namespace();
    // It adds an administrator's token only to requests that have none.
    let proxy = gate(&ns.kubeconfig()).kubectl(&["proxy", "--port=0"]).start();
    let address = eventually("kubectl proxy listens", || {
        let printed = std::fs::read_to_string(proxy.folder().join("stdout")).unwrap();
        Some(printed.strip_suffix('\n')?.rsplit(' ').next()?.to_owned())
    });
    assert_both_pass(gate(&ns.kubeconfig().server(&address).user(json!({"token": "wrong"}))));
}

#[test]
fn the_server_may_have_a_path_prefix() {
    let ns = ready_namespace();
    let url = Front { prefix: "/k8s/clusters/c-1", ..Front::new(&clusters_identity("server")) }.start();
    each(["", "/", "?query=dropped"].map(|end| (end, end)), |end| {
        assert_both_pass(gate(&ns.kubeconfig().server(&format!("{url}{end}"))));
    });
}

#[test]
fn of_several_files_the_first_to_set_something_wins() {
    let ns = ready_namespace();
    let cases = [
        ("absent:KUBECONFIG", ""),
        (":KUBECONFIG::KUBECONFIG:", ""),
        ("other:KUBECONFIG", ""),
        ("other:KUBECONFIG", "# Only a comment."),
        ("other:KUBECONFIG", "{current-context: '', clusters: null, users: null, contexts: null}"),
        ("KUBECONFIG:other", "{current-context: other, users: [{name: test, user: {as: nobody}}]}"),
    ];
    each(cases.map(|case| (case, case)), |(list, other)| {
        assert_both_pass(gate(&ns.kubeconfig()).file("other", other).env("KUBECONFIG", list));
    });
}

#[test]
fn a_token_file_wins_over_a_token_for_as_long_as_it_can_be_read() {
    let ns = ready_namespace();
    let cases = [
        ("both", json!({"token": "stale", "tokenFile": ns.cluster.file("admin.token")})),
        ("no file", json!({"token": ns.cluster.admin_token, "tokenFile": "absent"})),
    ];
    each(cases, |user| assert_both_pass(gate(&ns.kubeconfig().user(user))));
}

#[test]
fn impersonation_gives_the_rights_of_the_one_impersonated() {
    let ns = ready_namespace();
    let acting = |fields| gate(&ns.kubeconfig().user(ns.kubeconfig().user.with(fields)));
    assert_both_pass(acting(json!({"as": ns.account(&[read_everything()]).user()})));
    assert_both_pass(acting(json!({"as": "nobody", "as-groups": ["guests", "system:masters"]})));
    assert_contains(&assert_both_fail(acting(json!({"as": "nobody"})), "Forbidden").stderr, &["403"]);
}

#[test]
fn an_impersonated_uid_and_extras_are_sent() {
    let ns = ready_namespace();
    let account = ns.account(&[]);
    account.grant_in(None, &[rule("", "users", &["impersonate"]), rule("", "groups", &["impersonate"])]);
    let user = json!({"token": account.token, "as": "admin", "as-groups": ["system:masters"]});
    // The account may not impersonate these, so a refusal shows that they arrived.
    let cases = [
        ("uids", json!({"as-uid": "7"})),
        ("userextras/example.com/team", json!({"as-user-extra": {"example.com/team": ["shop"]}})),
    ];
    each(cases.map(|case| (case.0, case)), |(resource, fields)| {
        let gate = gate(&ns.kubeconfig().user(user.clone().with(fields)));
        assert_kubectl_fails(&gate, &["get", "--raw=/api"], resource);
        assert_contains(&gate.clone().look().assert_code(1).stderr, &["403"]);
        account.grant_in(None, &[rule("authentication.k8s.io", resource, &["impersonate"])]);
        assert_both_pass(gate);
    });
}
