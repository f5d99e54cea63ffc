//! A trained classifier, and its file, whose body is a JSON object.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::examples::{self, Examples};
use super::fitted::Fitted;
use crate::evaluate::described::Described;
use crate::evaluate::{Dataset, Item};
use crate::method::sealed::{DAMAGED, Seal};
use crate::{Error, Input, Method, Model, Progress, Result, Skipped, Unit, output};

const SEAL: Seal = Seal { name: "classifier", magic: b"LKCLASS\n", version: 1 };
/// Pictures labelled at a time, which bounds their dense vectors.
const BATCH: usize = 4096;

/// A method with its codebooks, and a classifier fitted on its vectors.
pub struct Classifier {
    method: Method,
    stored: Stored,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    method: String,
    /// Of each of the method's members.
    versions: Vec<u32>,
    /// A model file, in base64.
    model: Option<String>,
    settings: Settings,
    labels: Vec<String>,
    fitted: Fitted,
}

/// What a picture was given: a line of `classify IMAGE --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Labelled {
    /// Its place among the pictures given.
    #[serde(skip)]
    pub picture: usize,
    /// Its file; empty if it has none.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// The label.
    pub label: String,
    /// From 0 to 1. It orders one classifier's answers, and is not a calibrated probability.
    pub confidence: f32,
}

impl Classifier {
    /// Fits on all the examples. Also gives the files that were left out.
    pub fn train(
        dataset: &Dataset,
        method: Method,
        settings: Settings,
        progress: &dyn Progress,
    ) -> Result<(Self, Vec<Skipped>)> {
        settings.check()?;
        let Examples { set, labelled } =
            Examples::new(dataset, &[method.clone().into()], progress)?;
        progress.start(&format!("fitting {settings}"), None, Unit::Items);
        let fitted =
            Fitted::new(&settings, examples::space(&set.contenders[0])?, &labelled, progress)?;
        let method = set.contenders[0].method.clone().unwrap_or(method);
        let stored = Stored {
            method: method.to_string(),
            versions: versions(&method),
            model: method.model().map(|model| BASE64_STANDARD.encode(model.to_bytes())),
            settings,
            labels: set.classes,
            fitted,
        };
        Ok((Self { method, stored }, set.skipped))
    }

    /// The labels that it gives, sorted.
    pub fn labels(&self) -> &[String] {
        &self.stored.labels
    }

    /// Labels pictures, in their order. Also gives those that could not be read.
    pub fn label(
        &self,
        pictures: &[Input],
        progress: &dyn Progress,
    ) -> Result<(Vec<Labelled>, Vec<Skipped>)> {
        let item = |input: &Input| Item { input: Some(input.clone()), ..Item::default() };
        let dataset = Dataset { items: pictures.iter().map(item).collect(), ..Dataset::default() };
        let set = Described::new(&dataset, &[self.method.clone().into()], progress)?;
        let (space, mut labelled) = (examples::space(&set.contenders[0])?, Vec::new());
        progress.start("labelling", Some(set.collection.len() as u64), Unit::Items);
        for rows in set.collection.chunks(BATCH) {
            let predictions = self.stored.fitted.predict(space, rows, progress)?;
            labelled.extend(rows.iter().zip(predictions).map(|(&row, (class, confidence))| {
                let picture = set.samples[row as usize].item;
                let path = pictures[picture].path().map(Path::to_owned).unwrap_or_default();
                Labelled { picture, path, label: self.labels()[class as usize].clone(), confidence }
            }));
            progress.step(rows.len() as u64)?;
        }
        labelled.sort_by_key(|one| one.picture);
        Ok((labelled, set.skipped))
    }

    /// Writes its file, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        output::write_whole(path, |file| {
            file.write_all(&SEAL.close(&serde_json::to_vec(&self.stored)?))
        })
    }

    /// Reads its file.
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |problem: &str| {
            let help = "train one with `lookalike classify --examples FOLDER --save FILE`";
            Error::invalid(format!("{} {problem}", path.display()), help)
        };
        let (file, damaged) = (SEAL.read(path)?, || refuse(DAMAGED));
        let json = SEAL.open(&file).map_err(|problem| refuse(&problem))?;
        let stored: Stored = serde_json::from_slice(json).map_err(|_| damaged())?;
        let method = match &stored.model {
            Some(model) => {
                let model =
                    Model::from_bytes(&BASE64_STANDARD.decode(model).map_err(|_| damaged())?)?;
                Method::with_model(Some(&stored.method.parse()?), &model)?
            }
            None => stored.method.parse()?,
        };
        if versions(&method) != stored.versions {
            return Err(refuse(&format!("was trained on another version of `{method}`")));
        }
        Ok(Self { method, stored })
    }
}

fn versions(method: &Method) -> Vec<u32> {
    method.descriptors().map(|descriptor| descriptor.entry().version).collect()
}
