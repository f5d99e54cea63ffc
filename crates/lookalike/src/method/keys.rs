//! Reads the keys of one member of a spec.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::spec::Term;
use crate::{Error, Result};

/// The keys of one member of a spec. Asking for a key is what makes it valid.
pub(crate) struct Keys<'a> {
    term: &'a Term,
    asked: Vec<&'static str>,
    /// The member with only the keys asked for so far that differ from their defaults.
    settled: Term,
}

impl<'a> Keys<'a> {
    pub(super) fn new(term: &'a Term) -> Self {
        Self {
            term,
            asked: Vec::new(),
            settled: Term { name: term.name.clone(), keys: Vec::new() },
        }
    }

    /// A number within a range.
    pub fn number<T>(
        &mut self,
        key: &'static str,
        default: T,
        range: RangeInclusive<T>,
    ) -> Result<T>
    where
        T: FromStr + Display + PartialOrd,
    {
        let Some(text) = self.given(key) else { return Ok(default) };
        let Some(number) = text.parse().ok().filter(|number| range.contains(number)) else {
            return Err(self.refuse(key, format!("{} to {}", range.start(), range.end())));
        };
        if number != default {
            self.settled.keys.push((key.into(), number.to_string()));
        }
        Ok(number)
    }

    /// One of some named values.
    pub fn choice<T>(&mut self, key: &'static str, default: T, named: &[(&str, T)]) -> Result<T>
    where
        T: Copy + PartialEq,
    {
        let Some(text) = self.given(key) else { return Ok(default) };
        let Some(&(_, value)) = named.iter().find(|(name, _)| *name == text) else {
            return Err(self.refuse(key, listed(named.iter().map(|(name, _)| *name))));
        };
        // A value with several names is settled under the first, so that they make one descriptor.
        let first = named.iter().find(|(_, other)| *other == value && value != default);
        self.settled.keys.extend(first.map(|&(name, _)| (key.into(), name.into())));
        Ok(value)
    }

    /// `true` or `false`.
    pub fn flag(&mut self, key: &'static str, default: bool) -> Result<bool> {
        self.choice(key, default, &[("true", true), ("false", false)])
    }

    /// A weight for each of the named parts, as in `1/0.3/2`.
    pub(super) fn weights(&mut self, default: &[f32], parts: &[&str]) -> Result<Vec<f32>> {
        let Some(text) = self.given("weights") else { return Ok(default.into()) };
        let weight = |text: &str| text.trim().parse().ok().filter(|w| (0.0..=1e6).contains(w));
        let weights: Option<Vec<f32>> = text.split('/').map(weight).collect();
        weights.filter(|w| w.len() == parts.len() && w.iter().any(|&w| w >= 1e-6)).ok_or_else(
            || {
                let valid = format!("numbers from 0 up, not all 0, for {}", parts.join("/"));
                self.refuse("weights", valid)
            },
        )
    }

    /// The error for a key whose value is none of the `valid` ones.
    pub fn refuse(&self, key: &str, valid: impl Display) -> Error {
        let given = self.term.keys.iter().find(|(name, _)| name == key);
        let value = given.map_or("its default", |(_, value)| value);
        Error::invalid(
            format!("`{key}` of `{}` cannot be `{value}`", self.term.name),
            format!("valid values: {valid}"),
        )
    }

    pub(super) fn settled(&self) -> &Term {
        &self.settled
    }

    /// Whether any key asked for so far was given.
    pub(super) fn any_given(&self) -> bool {
        self.term.keys.iter().any(|(key, _)| self.asked.contains(&key.as_str()))
    }

    /// Fails on a key that was never asked for.
    pub(super) fn finish(self) -> Result<()> {
        match self.term.keys.iter().find(|(key, _)| !self.asked.contains(&key.as_str())) {
            Some((key, _)) => Err(Error::invalid(
                format!("`{}` has no key `{key}`", self.term.name),
                format!("its keys: {}", listed(self.asked)),
            )),
            None => Ok(()),
        }
    }

    fn given(&mut self, key: &'static str) -> Option<&'a str> {
        self.asked.push(key);
        self.term.keys.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().collect::<Vec<_>>().join(", ")
}
