//! `lookalike classify`.

use std::path::PathBuf;

use lookalike::classify::{Classifier, Folds, Kind, Settings, cross_validate};
use lookalike::evaluate::{Dataset, Entrant, Sources};
use lookalike::{Error, Input, Result, output};

use super::describe::named_pictures;
use super::method::one_of;
use super::workbench::{Classes, Descriptors, show};
use crate::context::{Context, Outcome};
use crate::text::{counted, printable, shown};

/// Label pictures from labelled examples; with no picture, cross-validate
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lookalike classify --examples sorted --classifier knn,svm
  lookalike classify new/ --examples sorted --classifier svm --save sorted.classifier
  lookalike classify newer/ --trained sorted.classifier")]
pub struct Arguments {
    /// Pictures to label, or folders of them
    #[arg(value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// The examples, with a subfolder for each class
    #[arg(long, value_name = "FOLDER", required_unless_present = "trained")]
    examples: Option<PathBuf>,
    /// Save the classifier, trained on all the examples
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Use a saved classifier, in place of examples
    #[arg(long, value_name = "FILE", requires = "images")]
    #[arg(conflicts_with_all = ["examples", "save", "Learning", "Descriptors", "Classes"])]
    trained: Option<PathBuf>,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    validation: Validation,
    #[command(flatten)]
    descriptors: Descriptors,
    #[command(flatten)]
    classes: Classes,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Classifier")]
struct Learning {
    /// The kind of classifier; several can be cross-validated together
    #[arg(long, value_name = "KIND", default_value = "knn", value_delimiter = ',')]
    #[arg(value_parser = one_of(&Kind::NAMED))]
    classifier: Vec<Kind>,
    /// The neighbours that vote in knn; several can be cross-validated together
    #[arg(short, value_name = "N", default_values_t = [Settings::default().k], value_delimiter = ',')]
    k: Vec<usize>,
    /// The svm's price for an example on the wrong side of the margin
    #[arg(long, value_name = "C", default_value_t = Settings::default().cost)]
    cost: f64,
    /// First bring each dimension to a mean of 0 and a variance of 1
    #[arg(long)]
    standardize: bool,
    /// Reduce the vectors by PCA to this share of their variance, such as 0.95
    #[arg(long, value_name = "SHARE")]
    pca: Option<f64>,
    /// Decides the folds, and the tree's choice between equal splits
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cross-validation")]
#[group(conflicts_with_all = ["images", "save"])]
struct Validation {
    /// The number of folds, each with its share of every class
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// Hold out each picture, or each group, in turn
    #[arg(long, conflicts_with = "folds")]
    leave_one_out: bool,
    /// A column of the labels' table; pictures with one value in it stay in one fold
    #[arg(long, value_name = "COLUMN", requires = "labels")]
    groups: Option<String>,
    /// Write each picture's fold and given label
    #[arg(long, value_name = "FILE.csv")]
    predictions: Option<PathBuf>,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let pictures = named_pictures(&arguments.images, context)?;
    let pictures: Vec<_> = pictures.into_iter().map(Input::Path).collect();
    if let Some(file) = &arguments.trained {
        return label(&Classifier::read(file)?, &pictures, context);
    }
    let Arguments { descriptors, validation, save, .. } = &arguments;
    let sources = arguments.classes.sources(arguments.examples.clone().unwrap_or_default());
    let sources = Sources { group_column: validation.groups.clone(), ..sources };
    let dataset = Dataset::read(&sources, context.progress())?;
    let (entrants, settings) =
        (descriptors.entrants(&dataset, context)?, arguments.learning.each());
    for file in save.iter().chain(&validation.predictions) {
        descriptors.check_output(file, &sources, &dataset)?;
        output::keep_inputs(file, pictures.iter().filter_map(Input::path))?;
    }
    if pictures.is_empty() && save.is_none() {
        return validation.run(&dataset, &entrants, &settings, context);
    }
    let ([Entrant::Method(method)], &[settings]) = (&entrants[..], &settings[..]) else {
        let problem = "labelling and saving take one method and one classifier";
        return Err(Error::invalid(
            problem,
            "name one of each; `--vectors` can only be cross-validated",
        ));
    };
    let (classifier, skipped) =
        Classifier::train(&dataset, method.clone(), settings, context.progress())?;
    context.say_each("skipped", &skipped);
    if let Some(file) = save {
        classifier.write(file)?;
        let labels = counted(classifier.labels().len() as u64, "label");
        context.say(&format!("wrote {}: {method}, {settings}, {labels}", shown(file)));
    }
    if pictures.is_empty() { Ok(Outcome::Done) } else { label(&classifier, &pictures, context) }
}

fn label(classifier: &Classifier, pictures: &[Input], context: &Context) -> Result<Outcome> {
    let (labelled, skipped) = classifier.label(pictures, context.progress())?;
    context.say_each("skipped", &skipped);
    let width = labelled.iter().map(|one| one.label.chars().count()).max().unwrap_or(0);
    for one in &labelled {
        let (label, path) = (printable(&one.label), shown(&one.path));
        context.emit(one, || format!("{label:width$}  {:.2}  {path}", one.confidence))?;
    }
    Ok(Outcome::Done)
}

impl Learning {
    fn each(&self) -> Vec<Settings> {
        let Self { cost, standardize, pca, seed, .. } = *self;
        Settings { cost, standardize, pca, seed, ..Settings::default() }
            .each(&self.classifier, &self.k)
    }
}

impl Validation {
    fn run(
        &self,
        dataset: &Dataset,
        entrants: &[Entrant],
        settings: &[Settings],
        context: &Context,
    ) -> Result<Outcome> {
        let folds =
            if self.leave_one_out { Folds::LeaveOneOut } else { Folds::Stratified(self.folds) };
        let validations = cross_validate(dataset, entrants, settings, folds, context.progress())?;
        context.say_each("skipped", &validations.skipped);
        if let Some(file) = &self.predictions {
            validations.predictions().write_csv(file)?;
        }
        if context.json {
            validations.rows.iter().try_for_each(|row| context.emit(row, String::new))?;
        }
        show(&validations.overview(), context).map(|()| Outcome::Done)
    }
}
