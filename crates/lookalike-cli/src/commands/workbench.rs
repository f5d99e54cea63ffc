//! What `evaluate` and `classify` share: the options that name descriptors and classes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lookalike::distance::Distance;
use lookalike::evaluate::{Dataset, Entrant, Sheet, Sources, Vectors, methods};
use lookalike::{Error, Method, Model, Result, output};

use super::method::{long_help, one_of};
use crate::context::Context;
use crate::text::printable;

#[derive(clap::Args)]
#[command(next_help_heading = "Descriptors")]
pub struct Descriptors {
    /// A method, as in `edbtc1:colors=128`; repeat it to compare several [default: look]
    #[arg(long, value_name = "SPEC", long_help = long_help())]
    method: Vec<String>,
    /// Try each value of a key, as in `colors=16,32,64` or `distance=l1,l2`
    #[arg(long, value_name = "KEY=VALUES")]
    sweep: Vec<String>,
    /// Codebooks from `lookalike train`, in place of fitting them on these pictures
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// A descriptor made elsewhere: a .csv or .npy file, laid out as `export` writes it
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    vectors: Vec<(String, PathBuf)>,
    /// How those vectors are compared; several give a row each
    #[arg(long, value_name = "DISTANCE", default_value = "l2", value_delimiter = ',')]
    #[arg(requires = "vectors", value_parser = one_of(&Distance::NAMED))]
    vectors_distance: Vec<Distance>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Classes")]
pub struct Classes {
    /// A table of files and their labels, in place of subfolders
    #[arg(long, value_name = "CSV")]
    labels: Option<PathBuf>,
    /// The heading of the labels in that table
    #[arg(long, value_name = "COLUMN", requires = "labels")]
    label_column: Option<String>,
    /// Cut each picture into tiles of this side, which form one class
    #[arg(long, value_name = "PX")]
    tiles: Option<u32>,
}

impl Descriptors {
    /// The product's own methods among them.
    fn methods(&self, context: &Context) -> Result<Vec<Method>> {
        let names_none = self.method.is_empty() && self.model.is_empty() && self.sweep.is_empty();
        if names_none && !self.vectors.is_empty() {
            return Ok(Vec::new());
        }
        let specs: Vec<_> = self.method.iter().map(|spec| spec.parse()).collect::<Result<_>>()?;
        let sweeps: Vec<_> = self.sweep.iter().map(|sweep| sweep.parse()).collect::<Result<_>>()?;
        let models: Vec<_> =
            self.model.iter().map(|file| Model::read(file)).collect::<Result<_>>()?;
        methods(&specs, &sweeps, &models, context.progress())
    }

    /// The methods, and then the vectors under each distance.
    pub fn entrants(&self, dataset: &Dataset, context: &Context) -> Result<Vec<Entrant>> {
        let mut entrants: Vec<_> = self.methods(context)?.into_iter().map(Entrant::from).collect();
        for (name, file) in &self.vectors {
            let vectors = Arc::new(Vectors::read(file, dataset, context.progress())?);
            for &distance in &self.vectors_distance {
                let named = Distance::NAMED.iter().find(|(_, other)| *other == distance);
                let name = match named.filter(|_| self.vectors_distance.len() > 1) {
                    Some((distance, _)) => format!("{name}:distance={distance}"),
                    None => name.clone(),
                };
                entrants.push(Entrant::Vectors { name, vectors: vectors.clone(), distance });
            }
        }
        Ok(entrants)
    }

    /// Fails if an output has no folder to go in, or would replace a file that the run reads.
    pub fn check_output(&self, file: &Path, sources: &Sources, dataset: &Dataset) -> Result<()> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.map(Path::metadata).transpose().map_err(Error::io("write", file))?;
        let vectors = self.vectors.iter().flat_map(|(_, f)| [f.clone(), f.with_extension("csv")]);
        output::keep_inputs(file, vectors.chain(self.model.iter().cloned()))?;
        output::keep_inputs(file, sources.tables().chain(dataset.paths()))?;
        output::keep_inputs(file, dataset.skipped.iter().map(|skipped| &skipped.path))
    }
}

impl Classes {
    pub fn sources(&self, folder: PathBuf) -> Sources {
        let (labels, label_column) = (self.labels.clone(), self.label_column.clone());
        Sources { folder, labels, label_column, tiles: self.tiles, ..Sources::default() }
    }
}

/// Prints tables for people.
pub fn show(sheets: &[Sheet], context: &Context) -> Result<()> {
    let text: Vec<_> = sheets.iter().map(Sheet::to_string).collect();
    text.join("\n").lines().try_for_each(|line| context.emit_text(&printable(line)))
}

fn named_file(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    let (name, file) = parts.ok_or("write it like `mine=vectors.npy`")?;
    // A shell leaves a tilde alone in the middle of a word.
    let at_home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok((name.into(), at_home.unwrap_or_else(|| file.into())))
}
