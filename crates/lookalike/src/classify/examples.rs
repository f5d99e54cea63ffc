//! Described pictures with their classes.

use std::collections::BTreeSet;

use crate::evaluate::described::Described;
use crate::evaluate::{Contender, Dataset, Entrant};
use crate::search::Space;
use crate::{Error, Progress, Result};

/// The confusion matrix and the SVM both grow with the square of the classes.
const MOST_CLASSES: usize = 2000;

pub(super) struct Examples {
    pub set: Described,
    /// The rising (row, class) pairs.
    pub labelled: Vec<(u32, u32)>,
}

impl Examples {
    pub fn new(dataset: &Dataset, entrants: &[Entrant], progress: &dyn Progress) -> Result<Self> {
        let labels: BTreeSet<_> =
            dataset.items.iter().filter_map(|item| item.label.as_ref()).collect();
        check_classes(labels.len())?;
        let set = Described::new(dataset, entrants, progress)?;
        check_classes(set.classes.len())?;
        let labelled = (0..).zip(&set.samples).filter_map(|(row, one)| Some((row, one.class?)));
        Ok(Self { labelled: labelled.collect(), set })
    }

    /// The examples that can be held out: those that are not alone in their class.
    pub fn testable(&self, progress: &dyn Progress) -> Result<Vec<(u32, u32)>> {
        let members = self.set.members();
        let mut testable = self.labelled.clone();
        let alone = testable.extract_if(.., |&mut (_, class)| members[class as usize].len() == 1);
        let names: BTreeSet<_> =
            alone.map(|(_, class)| &self.set.classes[class as usize]).collect();
        for name in names {
            let problem = format!("the class `{}` has only one picture", name.escape_debug());
            if testable.is_empty() {
                return Err(Error::invalid(
                    format!("no class can be tested: {problem}"),
                    "add examples",
                ));
            }
            progress.note(&format!("{problem}, so it is not tested"));
        }
        Ok(testable)
    }
}

/// A contender's vectors.
pub(super) fn space(contender: &Contender) -> Result<&Space> {
    let problem = || format!("`{}` has distances but no vectors", contender.name);
    contender.space().ok_or_else(|| Error::invalid(problem(), "classify a method or vectors"))
}

fn check_classes(count: usize) -> Result<()> {
    if (2..=MOST_CLASSES).contains(&count) {
        return Ok(());
    }
    let problem = format!("the examples have {count} class{}", if count == 1 { "" } else { "es" });
    Err(Error::invalid(
        problem,
        format!("give 2 to {MOST_CLASSES}, as subfolders or with `--labels`"),
    ))
}
