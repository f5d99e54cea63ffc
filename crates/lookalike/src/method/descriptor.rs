//! Everything that decides a picture's vector: a method, its extraction keys and its model.

use std::sync::{Arc, OnceLock};

use lookalike_picture::Source;

use super::{Entry, Extractor, Recipe};
use crate::vector::{Layout, Vector};
use crate::{Error, Progress, Result};

/// Everything that decides a picture's vector: a method, its extraction keys and its model.
#[derive(Clone)]
pub struct Descriptor {
    entry: &'static Entry,
    id: String,
    layout: Layout,
    pub(super) recipe: Arc<dyn Recipe>,
    model: Option<Arc<[u8]>>,
    extractor: Arc<OnceLock<Box<dyn Extractor>>>,
}

impl Descriptor {
    pub(super) fn new(entry: &'static Entry, id: String, recipe: Box<dyn Recipe>) -> Self {
        let (layout, extractor) = (recipe.layout(), Arc::default());
        Self { entry, id, layout, recipe: recipe.into(), model: None, extractor }
    }

    /// Its row in the table of methods.
    pub fn entry(&self) -> &'static Entry {
        self.entry
    }

    /// The name and the extraction keys that differ from their defaults, as a spec.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The parts of its vectors.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether it must be fitted, or given a model, before it can describe.
    pub fn needs_model(&self) -> bool {
        self.recipe.trainer().is_some() && self.model.is_none()
    }

    /// What was fitted.
    pub fn model(&self) -> Option<&[u8]> {
        self.model.as_deref()
    }

    /// The same descriptor without its model, to be fitted afresh.
    pub fn unfitted(&self) -> Self {
        Self { model: None, extractor: Arc::default(), ..self.clone() }
    }

    pub(crate) fn set_model(&mut self, model: &[u8]) {
        self.model = Some(model.into());
        self.extractor = Arc::default();
    }

    /// Loads, and for `subject` perhaps downloads, what [`Descriptor::extract`] needs. Call it
    /// before describing on many threads, so that it happens once and fails once.
    pub fn prepare(&self, progress: &dyn Progress) -> Result<()> {
        self.extractor(progress).map(drop)
    }

    /// The picture's vector.
    pub fn extract(&self, source: &Source) -> Result<Vector> {
        self.extractor(&())?.extract(source)
    }

    fn extractor(&self, progress: &dyn Progress) -> Result<&dyn Extractor> {
        if let Some(extractor) = self.extractor.get() {
            return Ok(extractor.as_ref());
        }
        if self.needs_model() {
            return Err(Error::invalid(
                format!("`{}` has no fitted model", self.id),
                "give one from `lookalike train` with `--model`, or use an index that holds it",
            ));
        }
        let extractor = self.recipe.extractor(self.model().unwrap_or_default(), progress)?;
        Ok(self.extractor.get_or_init(|| extractor).as_ref())
    }
}
