//! `lookalike demo`.

use lookalike::{Error, Index, Result, SearchOptions, Update, demo};
use lookalike_server::Options;

use crate::context::{Context, Outcome};
use crate::text::shown;

/// Draw a small collection, index it and search it; your own index is left alone
#[derive(clap::Args)]
pub struct Arguments {
    /// Then serve the collection's web page
    #[arg(long)]
    serve: bool,
}

pub fn run(Arguments { serve }: Arguments, context: &Context) -> Result<Outcome> {
    let folder = demo::folder()?;
    let pictures = folder.join("pictures");
    let query = demo::draw(&pictures)?;
    context.say(&format!("drew sample pictures in {}", shown(&pictures)));
    let scratch = tempfile::tempdir_in(&folder).map_err(Error::io("write to", &folder))?;
    let index = Index::open_or_create(scratch.path())?;
    super::index::say(context, &index.update(&Update::folder(&pictures), context.progress())?);

    if serve {
        let (update, holding) = (Update::folder(pictures), scratch.path().join("duplicates"));
        let options = Options { host: super::serve::LOOPBACK.into(), port: 0, update, holding };
        return super::serve::serve(index, options, context);
    }
    let hits = index.search(&query, &SearchOptions { k: 8, ..SearchOptions::default() })?;
    context.say("the pictures that look most like sunset-1.jpg:");
    super::search::emit(context, &query, &hits, false)?;
    context.flush()?;
    let sheet = folder.join("hits.png");
    lookalike::output::write_picture(
        &sheet,
        &lookalike::contact_sheet(&[(vec![query.into()], hits)])?,
    )?;
    context.say(&format!("see them in {}", shown(&sheet)));
    context.say("now try your own: lookalike search photo.jpg --in ~/Pictures");
    Ok(Outcome::Done)
}
