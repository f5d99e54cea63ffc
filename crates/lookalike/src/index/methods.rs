//! The descriptors that an index holds.

use std::collections::hash_map::Entry;

use rusqlite::{Connection, params};

use super::Index;
use super::catalogue::{State, all, count, one, run};
use crate::method::Descriptor;
use crate::{Error, Method, Result, Spec};

/// A descriptor with its row in the catalogue.
#[derive(Clone)]
pub(crate) struct Held {
    pub id: i64,
    pub descriptor: Descriptor,
    /// The version that made its stored vectors.
    pub version: u32,
    /// How many pictures the index held when it fitted the model; `None` if it did not.
    pub fitted_on: Option<u32>,
}

impl Held {
    pub fn is_look(&self) -> bool {
        self.descriptor.id() == "look"
    }

    pub fn is_current(&self) -> bool {
        self.version == self.descriptor.entry().version
    }
}

impl Index {
    /// The method that a spec means in this index, with the index's models.
    ///
    /// Without a spec it is those held among `look` and `subject`, else the first held.
    pub fn method(&self, spec: Option<&Spec>) -> Result<Method> {
        self.resolve(&*self.connect()?, spec).map(|(method, _)| method)
    }

    /// As [`Index::method`], with each member's row.
    pub(crate) fn resolve(
        &self,
        on: &Connection,
        spec: Option<&Spec>,
    ) -> Result<(Method, Vec<Held>)> {
        let held = self.held(on)?;
        let ids: Vec<&str> = held.iter().map(|held| held.descriptor.id()).collect();
        let mut usual: Vec<&str> =
            ["look", "subject"].into_iter().filter(|id| ids.contains(id)).collect();
        if usual.is_empty() {
            usual.push(ids.first().unwrap_or(&"look"));
        }
        let spec = spec.cloned().map_or_else(|| usual.join("+").parse(), Ok)?;
        let mut method = Method::among(&spec, &ids)?;
        let members = method.descriptors_mut().map(|descriptor| {
            let found = held
                .iter()
                .find(|held| held.descriptor.id() == descriptor.id() && held.is_current());
            let missing = || {
                // Beside another setting of the method, its bare name would mean that setting.
                let prefix = format!("{}:", descriptor.id());
                let ambiguous = ids.iter().any(|id| id.starts_with(&prefix));
                let method = if ambiguous { spec.to_string() } else { descriptor.id().into() };
                Error::MissingMethod { index: self.folder.clone(), method }
            };
            let found = found.ok_or_else(missing)?;
            *descriptor = found.descriptor.clone();
            Ok(found.clone())
        });
        let members = members.collect::<Result<_>>()?;
        Ok((method, members))
    }

    /// Every descriptor, in the order in which they were added.
    pub(crate) fn held(&self, on: &Connection) -> Result<Vec<Held>> {
        let ids: Vec<i64> =
            all(on, "SELECT id FROM descriptor ORDER BY place", [], |row| row.get(0))?;
        let mut cache = self.cache();
        cache.held.retain(|id, _| ids.contains(id));
        let held = |id| match cache.held.entry(id) {
            Entry::Occupied(cached) => Ok(cached.get().clone()),
            Entry::Vacant(place) => Ok(place.insert(self.load(on, id)?).clone()),
        };
        ids.into_iter().map(held).collect()
    }

    fn load(&self, on: &Connection, id: i64) -> Result<Held> {
        let sql = "SELECT spec, version, model, fitted_on FROM descriptor WHERE id = ?";
        let (spec, version, model, fitted_on): (String, u32, Option<Vec<u8>>, _) =
            one(on, sql, [id], |row| row.try_into())?;
        let newer = || {
            let problem = format!(
                "the index at {} holds `{spec}` vectors from a newer lookalike",
                self.folder.display()
            );
            Error::invalid(problem, "upgrade lookalike; the index was left as it is")
        };
        let method: Method = spec.parse().map_err(|_| newer())?;
        let mut descriptor = method.members()[0].descriptor.clone();
        if version > descriptor.entry().version {
            return Err(newer());
        }
        if let Some(model) = model {
            descriptor.set_model(&model);
        }
        Ok(Held { id, descriptor, version, fitted_on })
    }
}

/// Gives a descriptor a new row. Vectors that an earlier version or model of it made are dropped.
pub(crate) fn hold(on: &Connection, descriptor: &Descriptor, fitted_on: Option<u32>) -> Result<()> {
    let sql = "SELECT coalesce((SELECT place FROM descriptor WHERE spec = ?), max(place) + 1, 0) FROM descriptor";
    let place = count(on, sql, [descriptor.id()])? as i64;
    run(on, "DELETE FROM descriptor WHERE spec = ?", [descriptor.id()])?;
    run(
        on,
        "INSERT INTO descriptor (spec, place, version, model, fitted_on) VALUES (?, ?, ?, ?, ?)",
        params![descriptor.id(), place, descriptor.entry().version, descriptor.model(), fitted_on],
    )?;
    State::advance(on, false)
}
