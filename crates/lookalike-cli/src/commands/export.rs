//! `lookalike export`.

use std::path::PathBuf;

use lookalike::Result;

use super::method::MethodOption;
use crate::context::{Context, Outcome};
use crate::text::{counted, shown};

/// Write the index's vectors with their paths, for other programs
///
/// A `.csv` gets a row for each picture: its path, then its vector. A `.npy` gets a float32
/// matrix, and the paths of its rows go to a `.csv` of the same name.
#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write, ending in `.npy` or `.csv`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    method: MethodOption,
}

pub fn run(Arguments { output, method }: Arguments, context: &Context) -> Result<Outcome> {
    let export = context.open_index()?.export(&output, method.spec()?, context.progress())?;
    context.emit(&export, || {
        let vectors = counted(export.images as u64, &format!("`{}` vector", export.method));
        let paths =
            export.paths.iter().map(|paths| format!(", and their paths to {}", shown(paths)));
        let (values, paths) = (export.dimensions, paths.collect::<String>());
        format!("wrote {vectors} of {values} values to {}{paths}", shown(&export.path))
    })?;
    Ok(Outcome::Done)
}
