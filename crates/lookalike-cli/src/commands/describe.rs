//! `lookalike describe`.

use std::path::{Path, PathBuf};

use lookalike::{Error, Input, Method, Result, Skipped, describe_all, output};
use serde::Serialize;

use super::method::{MethodOption, ModelOption};
use super::search::existing;
use crate::context::{Context, Outcome};
use crate::text::shown;

/// Pictures described at a time, so that the output flows and memory stays small.
const BATCH: usize = 1024;

/// Print the vectors of pictures
#[derive(clap::Args)]
pub struct Arguments {
    /// Pictures, or folders of them
    #[arg(value_name = "IMAGE", required = true)]
    images: Vec<PathBuf>,
    #[command(flatten)]
    method: MethodOption,
    #[command(flatten)]
    model: ModelOption,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten, serialize_with = "output::path_fields")]
    path: &'a Path,
    width: u32,
    height: u32,
    vector: Vec<f32>,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let method = arguments.method(context)?;
    let paths = named_pictures(&arguments.images, context)?;
    let descriptors: Vec<_> = method.descriptors().collect();
    for batch in paths.chunks(BATCH) {
        let inputs: Vec<Input> = batch.iter().map(Input::from).collect();
        for (path, described) in
            batch.iter().zip(describe_all(&descriptors, &inputs, context.progress())?)
        {
            let trouble = |reason| Skipped { path: path.clone(), reason };
            let described = match described {
                Err(error) if paths.len() > 1 => {
                    context.say_each("skipped", [&trouble(error.reason())]);
                    continue;
                }
                other => other?,
            };
            context.say_each("damaged", &described.damage.map(trouble));
            let vector = method.expand(&described.vectors);
            let line = Line { path, width: described.width, height: described.height, vector };
            context.emit(&line, || {
                let values: Vec<String> = line.vector.iter().map(f32::to_string).collect();
                format!("{} ({}x{})\n{}", shown(path), line.width, line.height, values.join(" "))
            })?;
        }
    }
    Ok(Outcome::Done)
}

/// The files that are named, and the pictures in the folders that are.
pub fn named_pictures(named: &[PathBuf], context: &Context) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in named {
        if path.is_dir() {
            paths.extend(context.pictures_in(path)?);
        } else {
            paths.push(existing(path)?);
        }
    }
    if let ([], [folder, ..]) = (&paths[..], named) {
        let problem = format!("there are no pictures in {}", folder.display());
        return Err(Error::invalid(problem, "name pictures, or a folder that holds some"));
    }
    Ok(paths)
}

impl Arguments {
    /// The method, with codebooks from `--model`, or else from the index.
    fn method(&self, context: &Context) -> Result<Method> {
        let spec = self.method.spec()?;
        if let Some(model) = self.model.read()? {
            return Method::with_model(spec.as_ref(), &model);
        }
        let method = spec.as_ref().map_or_else(|| Ok(Method::default()), Method::new)?;
        if !method.needs_model() {
            return Ok(method);
        }
        match context.open_index().and_then(|index| index.method(spec.as_ref())) {
            // Describing then says how to get a model.
            Err(Error::NoIndex(_) | Error::MissingMethod { .. }) => Ok(method),
            held => held,
        }
    }
}
