//! The options that name a method or a part of one, which several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lookalike::method::METHODS;
use lookalike::{Method, Model, Result, Spec};

#[derive(clap::Args)]
pub struct MethodOption {
    /// How to describe and compare pictures, as in `look+subject` or `edbtc1:colors=128`
    #[arg(long, value_name = "SPEC", long_help = long_help())]
    method: Option<String>,
}

#[derive(clap::Args)]
pub struct ModelOption {
    /// Codebooks from `lookalike train`, in place of fitting new ones
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

impl MethodOption {
    /// The spec, checked before any work is done.
    pub fn spec(&self) -> Result<Option<Spec>> {
        let checked = |text: &str| text.parse().map(|method: Method| method.spec().clone());
        self.method.as_deref().map(checked).transpose()
    }
}

impl ModelOption {
    pub fn read(&self) -> Result<Option<Model>> {
        self.model.as_deref().map(Model::read).transpose()
    }
}

/// What `--help` says of `--method`.
pub fn long_help() -> String {
    let methods = METHODS.iter().map(|entry| format!("\n  {:<18} {}", entry.name, entry.summary));
    let head = "How to describe and compare pictures: `name`, `name:key=value,key=value`, or two \
                joined, as in `look+subject:balance=0.7`.\n";
    methods.fold(head.into(), |help: String, line| help + &line)
}

/// Parses one of a table's names, and lists them in the help.
pub fn one_of<T: Copy + Send + Sync>(
    named: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name))
        .map(|given| named.iter().find(|(name, _)| *name == given).expect("a possible value").1)
}
