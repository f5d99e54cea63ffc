//! A whole method: one or more descriptors, and how they are compared.

use std::fmt;
use std::str::FromStr;

use lookalike_picture::Source;

use super::keys::listed;
use super::model::Fitted;
use super::spec::Term;
use super::{Descriptor, Keys, METHODS, Model, Spec, fit};
use crate::distance::{Distance, Metric};
use crate::vector::Vector;
use crate::{Error, Input, Progress, Result};

/// One descriptor of a method, and how it counts.
#[derive(Clone)]
pub struct Member {
    /// What is extracted.
    pub descriptor: Descriptor,
    /// How it is compared.
    pub metric: Metric,
    /// Its share of the method's similarity. The shares sum to 1.
    pub share: f32,
}

/// A way to describe and compare pictures, such as `look`, `edbtc1:colors=128` or `look+subject`.
#[derive(Clone)]
pub struct Method {
    spec: Spec,
    members: Vec<Member>,
}

impl Method {
    /// Checks a spec's names, keys and values.
    pub fn new(spec: &Spec) -> Result<Self> {
        Self::among(spec, &[])
    }

    /// As [`Method::new`], but a member with no extraction keys means the one descriptor of that
    /// name among the `known` ids, if there is just one.
    pub(crate) fn among(spec: &Spec, known: &[&str]) -> Result<Self> {
        let mut spec = spec.clone();
        let count = spec.0.len();
        let mut members = Vec::new();
        let mut balance = None;
        for (at, term) in spec.0.iter_mut().enumerate() {
            adopt(term, known)?;
            let mut keys = Keys::new(term);
            let descriptor = descriptor(&mut keys)?;
            let metric = metric(&descriptor, &mut keys)?;
            if count == 2 && at == 1 {
                balance = Some(keys.number("balance", 0.5, 0.0..=1.0)?);
            }
            keys.finish()?;
            members.push(Member { descriptor, metric, share: (count as f32).recip() });
        }
        if let Some(balance) = balance {
            (members[0].share, members[1].share) = (1.0 - balance, balance);
        }
        Ok(Self { spec, members })
    }

    /// A method that uses a model file's codebooks. Without a spec it is the model's own method;
    /// a member with no extraction keys takes the model's.
    pub fn with_model(spec: Option<&Spec>, model: &Model) -> Result<Self> {
        let ids = model.ids();
        let own = ids.join("+");
        let mut method = Self::among(&spec.cloned().map_or_else(|| own.parse(), Ok)?, &ids)?;
        let unsuited = Error::Model(format!("was fitted for `{own}`, not for `{method}`"));
        if !method.needs_model() {
            return Err(unsuited);
        }
        for descriptor in method.descriptors_mut().filter(|d| d.needs_model()) {
            let Some(fitted) = model.0.iter().find(|fitted| fitted.id == descriptor.id()) else {
                return Err(unsuited);
            };
            if fitted.version > descriptor.entry().version {
                return Err(Error::Model("comes from a newer lookalike".into()));
            }
            descriptor.set_model(&fitted.bytes);
            descriptor.prepare(&())?;
        }
        Ok(method)
    }

    /// The spec that names it.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Its members, in the spec's order.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The members' descriptors.
    pub fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.members.iter().map(|member| &member.descriptor)
    }

    /// The members' descriptors, for [`fit`].
    pub fn descriptors_mut(&mut self) -> impl Iterator<Item = &mut Descriptor> {
        self.members.iter_mut().map(|member| &mut member.descriptor)
    }

    /// Whether it must be fitted, or given a model, before it can describe.
    pub fn needs_model(&self) -> bool {
        self.descriptors().any(Descriptor::needs_model)
    }

    /// Fits the members that need a model.
    pub fn fit(&mut self, pictures: &[Input], progress: &dyn Progress) -> Result<()> {
        fit(self.descriptors_mut(), pictures, progress)
    }

    /// What was fitted, if anything was.
    pub fn model(&self) -> Option<Model> {
        let fitted = self.descriptors().filter_map(|d| {
            Some(Fitted { id: d.id().into(), version: d.entry().version, bytes: d.model()?.into() })
        });
        Some(Model(fitted.collect())).filter(|model| !model.0.is_empty())
    }

    /// See [`Descriptor::prepare`].
    pub fn prepare(&self, progress: &dyn Progress) -> Result<()> {
        self.descriptors().try_for_each(|descriptor| descriptor.prepare(progress))
    }

    /// A picture's description: a vector for each member.
    pub fn describe(&self, source: &Source) -> Result<Vec<Vector>> {
        self.descriptors().map(|descriptor| descriptor.extract(source)).collect()
    }

    /// A description as one row of floats.
    pub fn expand(&self, description: &[Vector]) -> Vec<f32> {
        let vectors = self.descriptors().zip(description);
        vectors
            .flat_map(|(descriptor, vector)| descriptor.layout().expand(vector.words()))
            .collect()
    }
}

fn descriptor(keys: &mut Keys) -> Result<Descriptor> {
    let name = &keys.settled().name;
    let Some(entry) = METHODS.iter().find(|entry| entry.name == name) else {
        let names = listed(METHODS.iter().map(|entry| entry.name));
        return Err(Error::invalid(
            format!("there is no method `{name}`"),
            format!("methods: {names}"),
        ));
    };
    let recipe = (entry.recipe)(keys)?;
    Ok(Descriptor::new(entry, keys.settled().to_string(), recipe))
}

fn metric(descriptor: &Descriptor, keys: &mut Keys) -> Result<Metric> {
    let entry = descriptor.entry();
    let parts: Vec<_> = descriptor.layout().0.iter().map(|part| part.name).collect();
    Ok(Metric {
        distance: keys.choice("distance", entry.distance, &Distance::NAMED)?,
        p: keys.number("p", 3.0, 1.0..=10.0)?,
        weights: keys.weights(entry.weights, &parts)?,
        root_per_part: entry.root_per_part,
    })
}

/// Gives a member with no extraction keys those of the only known descriptor of its name.
fn adopt(term: &mut Term, known: &[&str]) -> Result<()> {
    let namesakes: Vec<_> =
        known.iter().filter(|id| id.split(':').next() == Some(&term.name)).collect();
    if let [id] = namesakes[..] {
        let mut keys = Keys::new(term);
        descriptor(&mut keys)?;
        if !keys.any_given() {
            term.keys.splice(..0, id.parse::<Spec>()?.0.remove(0).keys);
        }
    }
    Ok(())
}

impl Default for Method {
    /// `look`.
    fn default() -> Self {
        "look".parse().expect("`look` is in the table")
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self> {
        Self::new(&spec.parse()?)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.spec.fmt(to)
    }
}
