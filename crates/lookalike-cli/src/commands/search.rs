//! `lookalike search`.

use std::path::{Path, PathBuf};

use lookalike::picture::Region;
use lookalike::{Error, Example, Hit, Input, Result, SearchOptions, Skipped, Update};
use lookalike::{contact_sheet, index::Searcher, output};
use serde::{Serialize, Serializer};

use super::method::MethodOption;
use crate::context::{Context, Outcome};
use crate::text::shown;

/// Find the pictures that look most like one, or like several together
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lookalike search cat.jpg --in ~/Pictures
  lookalike search a.jpg b.jpg --unlike c.jpg -k 50 --sheet hits.png")]
pub struct Arguments {
    /// Pictures that the hits should look like
    #[arg(value_name = "IMAGE", required = true)]
    images: Vec<PathBuf>,
    /// How many hits to give
    #[arg(short, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    k: u32,
    /// First index or update this folder, then search only there
    #[arg(long = "in", value_name = "FOLDER")]
    within: Option<PathBuf>,
    #[command(flatten)]
    method: MethodOption,
    /// A picture that the hits should not look like; may be repeated
    #[arg(long, value_name = "IMAGE")]
    unlike: Vec<PathBuf>,
    /// Search by this part of the picture, in pixels as it is displayed
    #[arg(long, value_name = "X,Y,W,H")]
    region: Option<Region>,
    /// Make every image, or every image in a named folder, its own query
    #[arg(long)]
    each: bool,
    /// Leave out hits that are less similar than this, from 0 to 1
    #[arg(long, value_name = "S", default_value_t = 0.0, hide_default_value = true)]
    min_similarity: f32,
    /// Leave out the query itself
    #[arg(long)]
    no_self: bool,
    /// Compare with every stored vector, even in a large index
    #[arg(long)]
    exact: bool,
    /// Rank by similarity alone
    #[arg(long)]
    no_rerank: bool,
    /// Draw the query and its hits into this picture, such as hits.png
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten, serialize_with = "query_fields")]
    query: &'a Path,
    #[serde(flatten)]
    hit: &'a Hit,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let queries = arguments.queries(context)?;
    let unlike = arguments.unlike.iter().map(|path| existing(path).map(Example::from));
    let unlike = unlike.collect::<Result<Vec<_>>>()?;
    let options = SearchOptions {
        k: arguments.k as usize,
        method: arguments.method.spec()?,
        within: arguments.within.clone(),
        rerank: !arguments.no_rerank,
        exact: arguments.exact,
        min_similarity: arguments.min_similarity,
        include_self: !arguments.no_self,
    };
    if let Some(file) = arguments.within.as_ref().filter(|path| path.is_file()) {
        let problem = format!("{} is a file, not a folder to search in", file.display());
        return Err(Error::invalid(problem, "give `--in` the folder that holds the pictures"));
    }
    let index = context.index_for(arguments.within.as_slice())?;
    if let Some(folder) = &arguments.within {
        let update = Update { method: options.method.clone(), ..Update::folder(folder) };
        super::index::say(context, &index.update(&update, context.progress())?);
    }
    let searcher = index.searcher(&options)?;
    if searcher.space().table.live.count() == 0 {
        context.say("there are no pictures to search; add a folder with `--in FOLDER`");
    }
    let mut searches = Vec::new();
    let mut found = |queries: &[Input], hits: Vec<Hit>| {
        emit(context, queries[0].path().unwrap_or(Path::new("")), &hits, arguments.each)?;
        searches.extend(arguments.sheet.as_ref().map(|_| (queries.to_vec(), hits)));
        Ok(())
    };
    if arguments.each {
        search_each(&searcher, &queries, &unlike, context, found)?;
    } else {
        let like: Vec<Example> = queries.iter().cloned().map(Example::Input).collect();
        found(&queries, searcher.search(&like, &unlike, context.progress())?)?;
    }
    if let Some(sheet) = &arguments.sheet {
        let hits = searches.iter().flat_map(|(_, hits)| hits).map(|hit| hit.path.as_path());
        let named = arguments.unlike.iter().map(PathBuf::as_path);
        output::keep_inputs(
            sheet,
            queries.iter().filter_map(Input::path).chain(named).chain(hits),
        )?;
        index.keep_pictures(sheet)?;
        output::write_picture(sheet, &contact_sheet(&searches)?)?;
    }
    Ok(Outcome::Done)
}

impl Arguments {
    fn queries(&self, context: &Context) -> Result<Vec<Input>> {
        let mut paths = Vec::new();
        for path in &self.images {
            match (path.is_dir(), self.each) {
                (false, _) => paths.push(existing(path)?),
                (true, true) => {
                    paths.extend(context.pictures_in(path)?);
                }
                (true, false) => {
                    return Err(Error::invalid(
                        format!("{} is a folder, not a picture to search by", path.display()),
                        "search in it with `--in`, or by each of its pictures with `--each`",
                    ));
                }
            }
        }
        let input = |path| match self.region {
            Some(region) => Input::Region(Box::new(Input::Path(path)), region),
            None => Input::Path(path),
        };
        Ok(paths.into_iter().map(input).collect())
    }
}

fn search_each(
    searcher: &Searcher,
    queries: &[Input],
    unlike: &[Example],
    context: &Context,
    mut found: impl FnMut(&[Input], Vec<Hit>) -> Result<()>,
) -> Result<()> {
    searcher.search_each(queries, unlike, context.progress(), |query, hits| {
        match (hits, query.path()) {
            (Ok(hits), _) => found(std::slice::from_ref(query), hits),
            (Err(error), Some(path)) if queries.len() > 1 => {
                context
                    .say_each("skipped", [&Skipped { path: path.into(), reason: error.reason() }]);
                Ok(())
            }
            (Err(error), _) => Err(error),
        }
    })
}

/// Prints one query's hits.
pub fn emit(context: &Context, query: &Path, hits: &[Hit], heading: bool) -> Result<()> {
    if heading {
        context.emit_text(&format!("{}:", shown(query)))?;
    }
    hits.iter().try_for_each(|hit| {
        context.emit(&Line { query, hit }, || {
            let offline = if hit.offline { "  (offline)" } else { "" };
            format!("{:>4}  {:.3}  {}{offline}", hit.rank, hit.score, shown(&hit.path))
        })
    })
}

/// The absolute path of a file that the user named.
pub fn existing(path: &Path) -> Result<PathBuf> {
    path.metadata().and_then(|_| std::path::absolute(path)).map_err(Error::io("read", path))
}

fn query_fields<S: Serializer>(path: &Path, to: S) -> std::result::Result<S::Ok, S::Error> {
    output::named_path_fields("query", path, to)
}
