//! One file a command.

mod check;
mod classify;
mod completions;
mod decode;
mod demo;
mod describe;
mod duplicates;
mod encode;
mod evaluate;
mod export;
mod forget;
mod index;
mod man;
mod merge;
mod method;
mod relocate;
mod search;
mod serve;
mod status;
mod thumbnail;
mod train;
mod undo;
mod workbench;

use lookalike::Result;

use crate::context::{Context, Outcome};

/// Makes the enum that clap parses, in the order of the help, and its dispatch.
macro_rules! commands {
    ($($variant:ident($module:ident),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Arguments>),)*
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result<Outcome> {
                match self {
                    $(Self::$variant(arguments) => $module::run(*arguments, context),)*
                }
            }
        }
    };
}

commands! {
    Demo(demo),
    Search(search),
    Index(index),
    // Copies and the web page.
    Duplicates(duplicates),
    Undo(undo),
    Serve(serve),
    Status(status),
    Check(check),
    Forget(forget),
    Relocate(relocate),
    // Vectors.
    Describe(describe),
    Thumbnail(thumbnail),
    Export(export),
    Merge(merge),
    // Research.
    Train(train),
    Encode(encode),
    Decode(decode),
    Evaluate(evaluate),
    Classify(classify),
    Completions(completions),
    Man(man),
}
