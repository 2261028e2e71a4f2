//! Runs a kubeconfig's exec plugin, within a bound, and without ever showing the credential that it prints.

use crate::cluster::error::Error;
use crate::input::yaml;
use crate::k8s::object::{Fields, join_present};
use crate::net::tls::Identity;
use crate::text::{duration, shorten};
use anyhow::{Context, Result};
use kube::config::{ExecConfig, ExecInteractiveMode};
use serde_json::json;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, ErrorKind, IsTerminal};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, SystemTime};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::sleep;

const TIMEOUT: Duration = Duration::from_secs(20);
/// For a plugin that has a terminal or has printed a prompt: a person may be logging in.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_CREDENTIAL_BYTES: u64 = 1 << 20;
const MAX_LINES_RELAYED: usize = 200;

pub struct Plugin {
    pub command: String,
    config: ExecConfig,
    is_interactive: bool,
    /// What we have logged of its standard error. One that fails is run again and again, and says the same each time.
    relayed: RefCell<BTreeSet<String>>,
}

pub struct ExecCredential {
    pub token: Option<String>,
    pub identity: Option<Identity>,
    pub expires: Option<SystemTime>,
}

impl Plugin {
    pub fn new(config: ExecConfig) -> Result<Self> {
        Ok(Plugin {
            command: config.command.clone().context("the exec plugin has no command")?,
            is_interactive: config.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal(),
            config,
            relayed: RefCell::default(),
        })
    }

    pub async fn run(&self) -> Result<ExecCredential, Error> {
        let mut child = self.spawn()?;
        let (stderr, last_line) = (child.stderr.take(), RefCell::new(None));
        let overdue = async {
            sleep(TIMEOUT).await;
            let may_be_logging_in = self.is_interactive || last_line.borrow().is_some();
            let bound = if may_be_logging_in { LOGIN_TIMEOUT } else { TIMEOUT };
            sleep(bound - TIMEOUT).await;
            format!("did not finish within {}", duration(bound))
        };
        // The end of standard error is not waited for: an agent that the plugin started may hold it open for hours.
        let relay = async {
            self.relay(stderr, &last_line).await;
            std::future::pending().await
        };
        let finished = tokio::select! {
            biased;
            never = relay => never,
            finished = output_of(&mut child) => finished.map_err(|error| format!("cannot be read from: {error}")),
            problem = overdue => Err(problem),
        };
        let credential = finished.and_then(|(status, output)| {
            if !status.success() {
                return Err(join_present(&format!("failed ({status})"), &last_line.take().unwrap_or_default()));
            }
            read_credential(&output).ok_or("did not print an ExecCredential with a token or a certificate".into())
        });
        credential.map_err(|problem| Error::Credentials(format!("the credential plugin {} {problem}", self.command)))
    }

    fn spawn(&self) -> Result<Child, Error> {
        let mut spec = json!({"interactive": self.is_interactive});
        if let Some(cluster) = &self.config.cluster {
            spec["cluster"] = json!(cluster);
        }
        let request = json!({"apiVersion": self.config.api_version, "kind": "ExecCredential", "spec": spec});
        let mut command = Command::new(&self.command);
        for variable in self.config.env.iter().flatten() {
            command.envs(variable.get("name").map(|name| (name, variable.get("value").map_or("", String::as_str))));
        }
        command.args(self.config.args.iter().flatten()).env("KUBERNETES_EXEC_INFO", request.to_string());
        command.stdout(Stdio::piped()).kill_on_drop(true);
        if !self.is_interactive {
            command.stdin(Stdio::null()).stderr(Stdio::piped());
        }
        command.spawn().map_err(|error| {
            let problem = format!("the credential plugin {} cannot be started: {error}", self.command);
            let reason = join_present(&problem, self.config.install_hint.as_deref().unwrap_or_default());
            match error.kind() {
                ErrorKind::NotFound | ErrorKind::PermissionDenied => Error::Fatal(reason),
                _ => Error::Credentials(reason),
            }
        })
    }

    /// Logs what the plugin says as it comes, since a device-code prompt need not end its line.
    async fn relay(&self, stderr: Option<ChildStderr>, last_line: &RefCell<Option<String>>) {
        let Some(mut stderr) = stderr else { return };
        let mut buffer = vec![0; 8192];
        while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
            for line in
                String::from_utf8_lossy(&buffer[..length]).lines().map(str::trim).filter(|line| !line.is_empty())
            {
                let mut relayed = self.relayed.borrow_mut();
                if relayed.len() < MAX_LINES_RELAYED && relayed.insert(line.to_owned()) {
                    tracing::warn!("the credential plugin {} says: {line}", self.command);
                }
                last_line.replace(Some(shorten(line, 200)));
            }
        }
    }
}

async fn output_of(child: &mut Child) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut output = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(MAX_CREDENTIAL_BYTES).read_to_end(&mut output).await?;
    }
    Ok((child.wait().await?, output))
}

fn read_credential(output: &[u8]) -> Option<ExecCredential> {
    let answer = yaml::first_object(str::from_utf8(output).ok()?).ok()?;
    let field = |name: &str| Some(answer["status"].text(name).trim().to_owned()).filter(|value| !value.is_empty());
    let identity = field("clientCertificateData").zip(field("clientKeyData"));
    let credential = ExecCredential {
        token: field("token"),
        identity: identity.map(|(certificate, key)| Identity { certificate: certificate.into(), key: key.into() }),
        // One whose time we cannot read is used until the server refuses it.
        expires: field("expirationTimestamp").and_then(|time| humantime::parse_rfc3339(&time).ok()),
    };
    (credential.token.is_some() || credential.identity.is_some()).then_some(credential)
}
