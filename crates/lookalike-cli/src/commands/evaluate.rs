//! `lookalike evaluate`.

use std::path::PathBuf;

use lookalike::evaluate::{Dataset, Options, Sources, evaluate};
use lookalike::{Error, Result};

use super::workbench::{Classes, Descriptors, show};
use crate::context::{Context, Outcome};
use crate::text::shown;

/// Score and compare descriptors on labelled pictures, with every picture as a query
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lookalike evaluate photos --method look --method edbtc1 --report report.html
  lookalike evaluate photos --method edbtc1 --sweep colors=16,32,64 --tune
  lookalike evaluate textures --tiles 128")]
pub struct Arguments {
    /// The pictures, with a subfolder for each class
    folder: PathBuf,
    /// The hits that precision and recall look at [default: 20, or the smallest class's size]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Take the queries from this folder, labelled in the same way, and not from the collection
    #[arg(long, value_name = "FOLDER")]
    queries: Option<PathBuf>,
    /// A table of queries and their known targets, whose ranks are reported
    #[arg(long, value_name = "CSV")]
    targets: Option<PathBuf>,
    /// Rank by similarity alone
    #[arg(long)]
    no_rerank: bool,
    /// Search the weights of each method's features for the best precision
    #[arg(long)]
    tune: bool,
    /// Also print each class's measures, and the queries at each retrieval rate
    #[arg(long)]
    details: bool,
    /// Write one page with the tables, curves, worst queries and codebooks
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write every table into this folder, as CSV
    #[arg(long, value_name = "FOLDER")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    descriptors: Descriptors,
    #[command(flatten)]
    classes: Classes,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let Arguments { queries, targets, top, tune, descriptors, report, .. } = arguments;
    let sources = Sources { queries, targets, ..arguments.classes.sources(arguments.folder) };
    let dataset = Dataset::read(&sources, context.progress())?;
    let entrants = descriptors.entrants(&dataset, context)?;
    report.iter().try_for_each(|file| descriptors.check_output(file, &sources, &dataset))?;
    if let Some(folder) = &arguments.csv {
        std::fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
    }

    let options = Options { top, rerank: !arguments.no_rerank, tune };
    let comparison = evaluate(&dataset, &entrants, &options, context.progress())?;
    context.say_each("skipped", comparison.skipped());
    if let Some(folder) = &arguments.csv {
        let sheets = comparison.sheets();
        let files: Vec<_> =
            sheets.iter().map(|s| folder.join(s.name).with_extension("csv")).collect();
        files.iter().try_for_each(|file| descriptors.check_output(file, &sources, &dataset))?;
        sheets.iter().zip(&files).try_for_each(|(sheet, file)| sheet.write_csv(file))?;
        context.say(&format!("wrote {} tables into {}", files.len(), shown(folder)));
    }
    if let Some(file) = &report {
        comparison.write_report(file, context.progress())?;
        context.say(&format!("wrote {}", shown(file)));
    }
    if context.json {
        comparison.rows.iter().try_for_each(|row| context.emit(row, String::new))?;
    }
    context.emit_text(&format!("{}\n", comparison.summary()))?;
    let details = if arguments.details { comparison.details() } else { Vec::new() };
    show(&[comparison.overview(), details].concat(), context)?;
    Ok(Outcome::Done)
}
