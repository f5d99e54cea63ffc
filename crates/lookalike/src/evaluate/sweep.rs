//! From specs, sweeps and models to the methods of a run.

use std::str::FromStr;

use crate::{Error, Method, Model, Progress, Result, Spec};

/// The most methods in one run.
const MOST_METHODS: usize = 256;

/// Values to try for a key, as in `colors=16,32,64`. `colors+patterns=16,32` sets both keys alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    keys: Vec<String>,
    values: Vec<String>,
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = |text: &str, between| -> Vec<String> {
            let words = text.split(between).map(|word| word.trim().to_lowercase());
            words.filter(|word| !word.is_empty()).collect()
        };
        let (keys, values) = text.split_once('=').unwrap_or_default();
        let sweep = Self { keys: words(keys, '+'), values: words(values, ',') };
        if sweep.keys.is_empty() || sweep.values.is_empty() {
            let help = "write it like `colors=16,32,64` or `distance=l1,l2`";
            return Err(Error::invalid(format!("`{text}` is not a sweep"), help));
        }
        Ok(sweep)
    }
}

impl Sweep {
    /// Each spec under each value. One that takes none of the values stays, as a baseline.
    fn apply(&self, specs: &[Spec], progress: &dyn Progress) -> Result<Vec<Spec>> {
        let (mut swept, mut unswept) = (Vec::new(), Vec::new());
        for spec in specs {
            let set =
                |value| self.keys.iter().fold(spec.clone(), |spec, key| spec.with(key, value));
            let tried: Vec<Spec> = self.values.iter().map(set).collect();
            let mut refusals: Vec<_> = tried.iter().filter_map(|s| Method::new(s).err()).collect();
            match refusals.len() {
                0 => swept.extend(tried),
                count if count < tried.len() => return Err(refusals.remove(0)),
                _ => {
                    swept.push(spec.clone());
                    unswept.push((spec, refusals.remove(0)));
                }
            }
            if swept.len() > MOST_METHODS {
                let problem = format!("the sweeps give more than {MOST_METHODS} methods");
                return Err(Error::invalid(problem, "split them over several runs"));
            }
        }
        if unswept.len() == specs.len() {
            return Err(unswept.remove(0).1);
        }
        for (spec, refusal) in unswept {
            progress.note(&format!("`{spec}` is not swept: {refusal}"));
        }
        Ok(swept)
    }
}

/// Every spec under every combination of the sweeps' values, each once. Without specs they are the
/// models' own methods, or else `look`. Given any models, each method that needs one must find it.
pub fn methods(
    specs: &[Spec],
    sweeps: &[Sweep],
    models: &[Model],
    progress: &dyn Progress,
) -> Result<Vec<Method>> {
    let mut specs = specs.to_vec();
    if specs.is_empty() {
        specs = models.iter().map(|model| model.ids().join("+").parse()).collect::<Result<_>>()?;
    }
    if specs.is_empty() {
        specs.push(Method::default().spec().clone());
    }
    specs.iter().try_for_each(|spec| Method::new(spec).map(drop))?;
    for sweep in sweeps {
        specs = sweep.apply(&specs, progress)?;
    }
    let mut methods: Vec<Method> = Vec::new();
    for spec in &specs {
        let mut method = Method::new(spec)?;
        if method.needs_model() {
            let tries = models.iter().map(|model| Method::with_model(Some(spec), model));
            method = tries.reduce(Result::or).unwrap_or(Ok(method))?;
        }
        if methods.iter().all(|earlier| earlier.spec() != method.spec()) {
            methods.push(method);
        }
    }
    if let (Some(model), false) = (models.first(), methods.iter().any(|m| m.model().is_some())) {
        // No method takes a model; this words the refusal.
        Method::with_model(specs.first(), model)?;
    }
    Ok(methods)
}
