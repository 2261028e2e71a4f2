//! Reads the objects in files, folders and standard input, as `kubectl apply -f` does, and hands them on one at a time.

use super::documents::Documents;
use crate::{input::files, k8s::object::Fields, text::secrets};
use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

const MAX_OBJECTS: usize = 5000;
const MAX_BYTES: usize = 64 << 20;
/// A CRD's schema can take tens of MiB once it is decoded, and says nothing about waiting.
const BULK: [&str; 2] = ["openAPIV3Schema", "managedFields"];

type Each<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

/// The limits are for all the paths of one reader together.
#[derive(Default)]
pub struct Reader {
    objects: usize,
    bytes: usize,
    is_of_live_objects: bool,
}

/// Whether kubectl would read a file of this name in a folder.
pub fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["json", "yaml", "yml"].iter().any(|known| extension == *known))
}

impl Reader {
    /// For what `kubectl get` prints. That is as long as the cluster makes it, and a check may read any field.
    pub fn of_live_objects() -> Self {
        Reader { is_of_live_objects: true, ..Reader::default() }
    }

    /// Each object has a `kind` and an `apiVersion`. An error, also one from `each`, names the file and the document.
    pub fn read(&mut self, path: &str, recursive: bool, each: Each) -> Result<()> {
        let (shown, before) = (secrets::path(path), self.objects);
        ensure!(!path.contains("://"), "{shown}: a manifest cannot be a URL; download it, and pipe it to -f -");
        let exists = Path::new(path).exists();
        // kubectl reads `-f a.yaml,b.yaml` as two paths.
        if !exists && path.contains(',') {
            return path.split(',').try_for_each(|path| self.read(path, recursive, each));
        }
        let why_empty = if path == "-" {
            let name = Path::new("standard input");
            files::while_reading(name, || self.read_stream(&mut io::stdin(), each)).context("standard input")?;
            "standard input has no objects: has the command before the pipe failed?".into()
        } else if !exists && path.contains(['*', '?', '[']) {
            for found in glob::glob(path).with_context(|| format!("{shown} is not a valid pattern"))? {
                self.read_path(&found?, recursive, each)?;
            }
            format!("the pattern {shown} matches no file with an object in it")
        } else {
            self.read_path(path.as_ref(), recursive, each)?;
            let hint = if recursive { "" } else { "; -R reads its subfolders too" };
            if Path::new(path).is_dir() {
                format!("the folder {shown} has no .yaml, .yml or .json file with an object in it{hint}")
            } else {
                format!("{shown} has no objects")
            }
        };
        ensure!(self.objects > before, why_empty);
        Ok(())
    }

    fn read_path(&mut self, path: &Path, recursive: bool, each: Each) -> Result<()> {
        let shown = secrets::path(&path.to_string_lossy());
        if !path.is_dir() {
            return files::while_reading(path, || self.read_stream(&mut File::open(path)?, each)).context(shown);
        }
        ensure!(
            !path.join("Chart.yaml").exists(),
            "{shown} is a Helm chart, which has to be rendered: helm template RELEASE {shown} | readygate -f -"
        );
        let listed: io::Result<BTreeSet<PathBuf>> =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        for entry in listed.with_context(|| format!("cannot read {shown}"))? {
            // kubectl follows no link to a folder, and one could lead in a circle.
            let is_read =
                if entry.is_dir() { recursive && !entry.is_symlink() } else { has_manifest_extension(&entry) };
            if is_read {
                self.read_path(&entry, recursive, each)?;
            }
        }
        Ok(())
    }

    fn read_stream(&mut self, stream: &mut dyn Read, each: Each) -> Result<()> {
        let is_live = self.is_of_live_objects;
        let mut counted = Counted { stream, bytes: self.bytes, has_limit: !is_live };
        // As in kubectl, a byte order mark selects UTF-16, and a stray byte, as in a Latin-1 comment, is no error.
        let text =
            DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(&mut counted);
        let skip = |_: usize, _: &str, key: &str| !is_live && BULK.contains(&key);
        let mut unpack = |document: Value| self.unpack(document, each);
        Documents { skip: &skip, each: &mut unpack, count: 0 }.read(&mut BufReader::new(text))?;
        self.bytes = counted.bytes;
        Ok(())
    }

    /// A List has no name, which tells it from an object of a kind such as AllowList.
    fn unpack(&mut self, mut value: Value, each: Each) -> Result<()> {
        let is_list =
            value.name().is_empty() && (value["items"].is_array() || value.get("items") == Some(&Value::Null));
        let items = match &mut value {
            Value::Null => Vec::new(),
            Value::Array(items) => std::mem::take(items),
            list if is_list => list["items"].as_array_mut().map(std::mem::take).unwrap_or_default(),
            _ => return self.admit(value, each),
        };
        let kind = value.text("kind").strip_suffix("List").unwrap_or_default();
        for (number, mut item) in (1..).zip(items) {
            // The API server leaves these out of the items of a list such as a DeploymentList.
            if let Some(item) = item.as_object_mut().filter(|_| !kind.is_empty()) {
                item.entry("kind").or_insert(kind.into());
                item.entry("apiVersion").or_insert(value["apiVersion"].clone());
            }
            self.unpack(item, each).with_context(|| format!("item {number}"))?;
        }
        Ok(())
    }

    fn admit(&mut self, object: Value, each: Each) -> Result<()> {
        ensure!(object.is_object(), "it is not a Kubernetes object, which is a mapping with a kind (try -o yaml)");
        ensure!(!object.text("kind").is_empty(), "it has no kind");
        ensure!(!object.text("apiVersion").is_empty(), "it has no apiVersion");
        ensure!(
            !object.text("apiVersion").starts_with("kustomize.config.k8s.io/"),
            "it is Kustomize's input, and is never applied: pipe the output of `kustomize build` to -f -"
        );
        self.objects += 1;
        let has_room = self.objects <= MAX_OBJECTS || self.is_of_live_objects;
        ensure!(has_room, "there are more objects than the limit of {MAX_OBJECTS}");
        each(object)
    }
}

/// Fails at the limit, where `Read::take` would end in silence.
struct Counted<'a> {
    stream: &'a mut dyn Read,
    bytes: usize,
    has_limit: bool,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.bytes += length;
        if self.has_limit && self.bytes > MAX_BYTES {
            return Err(io::Error::other(format!(
                "the manifests are larger than the limit of {} MiB",
                MAX_BYTES >> 20
            )));
        }
        Ok(length)
    }
}
