//! The short string that names a method.

use std::fmt;
use std::str::FromStr;

use crate::Error;

const LONGEST: usize = 1000;

/// A method by name: `name`, `name:key=value,key=value`, or several joined by `+`.
///
/// Parsing checks the form; [`Method::new`](crate::Method::new) checks names, keys and values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec(pub(super) Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub name: String,
    pub keys: Vec<(String, String)>,
}

impl Spec {
    /// The same spec with a key of its last member set.
    pub fn with(mut self, key: &str, value: impl fmt::Display) -> Self {
        let keys = &mut self.0.last_mut().expect("a spec has a member").keys;
        keys.retain(|(name, _)| name != key);
        keys.push((key.into(), value.to_string()));
        self
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.len() > LONGEST {
            return Err(malformed(format!("a method has at most {LONGEST} characters")));
        }
        text.to_lowercase().split('+').map(Term::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Term {
    fn parse(text: &str) -> Result<Self, Error> {
        let (name, pairs) = text.split_once(':').unwrap_or((text, ""));
        let mut term = Self { name: name.trim().into(), keys: Vec::new() };
        for pair in pairs.split(',').filter(|pair| !pair.trim().is_empty()) {
            let Some((key, value)) = pair.split_once('=') else {
                return Err(malformed(format!("`{}` is not `key=value`", pair.trim())));
            };
            if term.keys.iter().any(|(seen, _)| seen == key.trim()) {
                return Err(malformed(format!("the key `{}` is given twice", key.trim())));
            }
            term.keys.push((key.trim().into(), value.trim().into()));
        }
        Ok(term)
    }
}

fn malformed(problem: String) -> Error {
    Error::invalid(problem, "write a method like `look` or `edbtc1:colors=128,weights=1/1/3`")
}

impl fmt::Display for Term {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(&self.name)?;
        for (at, (key, value)) in self.keys.iter().enumerate() {
            write!(to, "{}{key}={value}", if at == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(&self.0.iter().map(Term::to_string).collect::<Vec<_>>().join("+"))
    }
}
