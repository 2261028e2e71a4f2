//! Reads the objects in files, folders and standard input, as `kubectl apply -f` does, and hands them on one at a time.

use super::pieces::{self, Piece};
use crate::config::{files, yaml};
use crate::model::{object::Fields, password};
use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAX_OBJECTS: usize = 5000;
const MAX_BYTES: u64 = 64 << 20;

type Each<'a> = &'a mut dyn FnMut(&Value) -> Result<()>;

/// How much has been read, over all paths.
#[derive(Default)]
pub struct Input {
    objects: usize,
    bytes: u64,
    keeps_data: bool,
}

/// Whether kubectl would read a file of this name in a folder.
pub fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["json", "yaml", "yml"].iter().any(|known| extension == *known))
}

impl Input {
    /// For `lint`, since a gate may be configured by a ConfigMap.
    pub fn with_config_maps() -> Self {
        Input { keeps_data: true, ..Input::default() }
    }

    /// Each object has a `kind` and an `apiVersion`, and its scalars are the text that was typed. An error, also one
    /// from `each`, names the file and the document.
    pub fn read(&mut self, path: &str, recursive: bool, each: Each) -> Result<()> {
        let (shown, before) = (password::hide(path), self.objects);
        ensure!(!path.contains("://"), "{shown}: a manifest cannot be a URL; download it, and pipe it to -f -");
        // kubectl reads `-f a.yaml,b.yaml` as two paths.
        if path.contains(',') && !Path::new(path).exists() {
            return path.split(',').try_for_each(|path| self.read(path, recursive, each));
        }
        let why_empty = if path == "-" {
            let name = Path::new("standard input");
            files::while_reading(name, || self.read_stream(&mut io::stdin(), each)).context("standard input")?;
            "standard input has no objects: has the command before the pipe failed?".into()
        } else if Path::new(path).is_dir() {
            self.read_folder(path.as_ref(), recursive, each)?;
            let hint = if recursive { "" } else { "; -R reads its subfolders too" };
            format!("the folder {shown} has no .yaml, .yml or .json file with an object in it{hint}")
        } else {
            self.read_file(path.as_ref(), each)?;
            format!("{shown} has no objects")
        };
        ensure!(self.objects > before, why_empty);
        Ok(())
    }

    fn read_folder(&mut self, folder: &Path, recursive: bool, each: Each) -> Result<()> {
        let listed: io::Result<std::collections::BTreeSet<PathBuf>> =
            fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        for path in listed.with_context(|| format!("cannot read {}", folder.display()))? {
            if !path.is_dir() && has_manifest_extension(&path) {
                self.read_file(&path, each)?;
            } else if recursive && path.is_dir() && !path.is_symlink() {
                // kubectl follows no link to a folder, and one could lead in a circle.
                self.read_folder(&path, recursive, each)?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path, each: Each) -> Result<()> {
        files::while_reading(path, || self.read_stream(&mut File::open(path)?, each))
            .with_context(|| password::hide(&path.to_string_lossy()))
    }

    fn read_stream(&mut self, stream: &mut dyn Read, each: Each) -> Result<()> {
        let mut limited = stream.take(MAX_BYTES + 1 - self.bytes);
        // As in kubectl, a byte order mark selects UTF-16, and a stray byte, as in a Latin-1 comment, is no error.
        let mut text =
            DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(&mut limited);
        let mut items = 0;
        let read = pieces::cut(&mut text, &mut |piece| {
            items = if piece.continues_a_list { items } else { 0 };
            self.read_piece(piece, &mut items, each).with_context(|| piece.place())
        });
        // This comes first, since text that was cut off at the limit may not parse.
        self.bytes = MAX_BYTES + 1 - limited.limit();
        ensure!(self.bytes <= MAX_BYTES, "the manifests are larger than the limit of {} MiB", MAX_BYTES >> 20);
        read
    }

    fn read_piece(&mut self, piece: &Piece, items: &mut usize, each: Each) -> Result<()> {
        ensure!(!piece.text.contains('\0'), "it is not UTF-8, or UTF-16 with a byte order mark");
        for document in yaml::documents_after(
            piece.lines_before,
            piece.text,
            yaml::Dialect::Manifest { keeps_data: self.keeps_data },
        )? {
            self.unpack(document, items, each)?;
        }
        Ok(())
    }

    /// To kubectl, whatever has `items` is a List. `counted` is how many items of this document have been read.
    fn unpack(&mut self, mut value: Value, counted: &mut usize, each: Each) -> Result<()> {
        let items = match value.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) => items,
            Some(Value::Null) if value.text("kind").ends_with("List") => Vec::new(),
            _ if value.is_null() => Vec::new(),
            _ => return self.admit(&value, each),
        };
        let kind = value.text("kind").strip_suffix("List").unwrap_or_default();
        for mut item in items {
            // The API server leaves these out of the items of a list such as a DeploymentList.
            if let Some(item) = item.as_object_mut().filter(|item| !kind.is_empty() && !item.contains_key("kind")) {
                item.insert("kind".into(), kind.into());
                item.insert("apiVersion".into(), value["apiVersion"].clone());
            }
            *counted += 1;
            let number = *counted;
            self.unpack(item, &mut 0, each).with_context(|| format!("item {number}"))?;
        }
        Ok(())
    }

    fn admit(&mut self, object: &Value, each: Each) -> Result<()> {
        ensure!(object.is_object(), "it is not a Kubernetes object, which is a mapping with a kind");
        ensure!(!object.text("kind").is_empty(), "it has no kind");
        ensure!(!object.text("apiVersion").is_empty(), "it has no apiVersion");
        ensure!(
            !object.text("apiVersion").starts_with("kustomize.config.k8s.io/"),
            "it is Kustomize's input, and is never applied: pipe the output of `kustomize build` to -f -"
        );
        self.objects += 1;
        ensure!(self.objects <= MAX_OBJECTS, "there are more objects than the limit of {MAX_OBJECTS}");
        each(object)
    }
}
