//! A comparison as tables, for the terminal, the report and spreadsheets.

use super::score::BANDS;
use super::{Cell, Comparison, Estimate, Evaluation, Measure, Measures, Retrieval, Sheet};

/// The measures that people are shown, under their short names. A spreadsheet gets them all.
const HEADLINE: [(&str, Measure); 7] = [
    ("precision", Measure::Precision),
    ("without query", Measure::PrecisionWithoutQuery),
    ("recall", Measure::Recall),
    ("F-score", Measure::FScore),
    ("ARR", Measure::Arr),
    ("mAP", Measure::Map),
    ("nearest neighbour", Measure::NearestNeighbor),
];

impl Comparison {
    /// What was scored, in a line.
    pub fn summary(&self) -> String {
        let what = if self.dataset.tiles.is_some() { "tiles" } else { "pictures" };
        let pictures = format!("{} {what}", self.set.collection.len());
        match self.by_class().next() {
            Some((_, Retrieval { classes, queries, top, .. })) => {
                let plural = if *classes == 1 { "" } else { "es" };
                format!("{pictures}, {queries} queries in {classes} class{plural}, top {top}")
            }
            None => {
                format!("{pictures}, {} queries with known targets", self.protocol.targets.len())
            }
        }
    }

    /// The tables to read first. Those that would be empty are left out.
    pub fn overview(&self) -> Vec<Sheet> {
        let shown = [HEADLINE[0], HEADLINE[4], HEADLINE[5], HEADLINE[6]];
        let (comparison, differences) = (self.comparison(&HEADLINE), self.differences(&shown, 1));
        filled([comparison, differences, self.tuning(), self.targets(), self.costs()])
    }

    /// The measures of each class, and Qiu's count of queries at each retrieval rate.
    pub fn details(&self) -> Vec<Sheet> {
        filled([self.per_class(&HEADLINE), self.rates()])
    }

    /// Every table in full, under the names of the JSON fields.
    pub fn sheets(&self) -> Vec<Sheet> {
        let all = &Measure::NAMED;
        filled([
            self.comparison(all),
            self.differences(all, usize::MAX),
            self.tuning(),
            self.targets(),
            self.costs(),
            self.per_class(all),
            self.rates(),
            self.curve("precision_at", "k", |at| Cell::Count(at + 1), |r| &r.precision_at),
            self.curve(
                "precision_at_recall",
                "recall",
                |at| Cell::Number(at as f64 / 10.0),
                |r| &r.precision_at_recall,
            ),
            self.confusion(),
        ])
    }

    /// The rows that have measures by class.
    pub(super) fn by_class(&self) -> impl Iterator<Item = (&Evaluation, &Retrieval)> {
        self.rows.iter().filter_map(|row| Some((row, row.retrieval.as_ref()?)))
    }

    fn comparison(&self, measures: &[(&str, Measure)]) -> Sheet {
        let rows = self
            .by_class()
            .map(|(row, r)| cells([row.title().into()], &r.measures, measures, Cell::Rate));
        Sheet::new(
            "comparison",
            "Measures, with 95% intervals",
            header(&["method"], measures),
            rows,
        )
    }

    /// Each row against the first `baselines` rows.
    fn differences(&self, measures: &[(&str, Measure)], baselines: usize) -> Sheet {
        let rows = self.by_class().flat_map(|(row, retrieval)| {
            retrieval.differences.iter().take(baselines).map(|difference| {
                let names = [row.title().into(), difference.against.clone().into()];
                cells(names, &difference.measures, measures, Cell::Change)
            })
        });
        let title = "Differences, query by query (* the interval excludes 0)";
        Sheet::new("differences", title, header(&["method", "against"], measures), rows)
    }

    fn per_class(&self, measures: &[(&str, Measure)]) -> Sheet {
        let rows = self.by_class().flat_map(|(row, retrieval)| {
            retrieval.per_class.iter().map(|(name, class)| {
                let start = [row.title().into(), name.clone().into(), Cell::Count(class.queries)];
                cells(start, &class.measures, measures, Cell::Rate)
            })
        });
        Sheet::new(
            "per_class",
            "Each class",
            header(&["method", "class", "queries"], measures),
            rows,
        )
    }

    fn tuning(&self) -> Sheet {
        let rows = self.rows.iter().filter_map(|row| row.tuning.as_ref()).map(|tuning| {
            let rates = [tuning.untuned, tuning.tuned, tuning.cross_validated].map(Cell::Rate);
            [tuning.spec.clone().into()].into_iter().chain(rates).collect()
        });
        let header = ["spec to reuse", "untuned", "tuned as in the papers", "cross-validated"];
        Sheet::new("tuning", "Precision with tuned weights", header, rows)
    }

    fn targets(&self) -> Sheet {
        let rows = self.rows.iter().filter_map(|row| {
            let targets = row.targets.as_ref()?;
            let counts =
                targets.within.values().copied().chain([targets.beyond, targets.worst as usize]);
            let change = targets.differences.get(&self.rows[0].title()).copied();
            let means = [
                Cell::Mean(targets.mean),
                Cell::Rate(targets.percentile),
                change.map_or(Cell::Empty, Cell::Change),
            ];
            Some(
                [row.title().into()]
                    .into_iter()
                    .chain(counts.map(Cell::Count))
                    .chain(means)
                    .collect(),
            )
        });
        let bands = BANDS.map(|band| format!("within {band}"));
        let rest = ["beyond", "worst", "mean", "percentile", "against the first"].map(String::from);
        let header = ["method".into()].into_iter().chain(bands).chain(rest);
        Sheet::new("targets", "Ranks of the known targets", header, rows)
    }

    fn costs(&self) -> Sheet {
        let count = |count: Option<usize>| count.map_or(Cell::Empty, Cell::Count);
        let time = |seconds: Option<f64>| seconds.map_or(Cell::Empty, |s| Cell::Number(s * 1e3));
        let rows = self.rows.iter().map(|row| {
            let times = [time(row.describe_seconds), time(Some(row.search_seconds))];
            [row.title().into(), count(row.dimensions), count(row.bytes)]
                .into_iter()
                .chain(times)
                .collect()
        });
        let header = ["method", "dimensions", "bytes", "ms a picture", "ms a query"];
        Sheet::new("costs", "Size, and time on one thread", header, rows)
    }

    pub(super) fn rates(&self) -> Sheet {
        let rows = self.by_class().map(|(row, retrieval)| {
            let counts = retrieval.retrieval_rates.iter().map(|rate| Cell::Count(rate.queries));
            [row.title().into()].into_iter().chain(counts).collect()
        });
        let of = self.protocol.rate_top;
        let rates = (0..=of).rev().map(|found| format!("{found}/{of}"));
        let title = "Queries at each retrieval rate, the query left out";
        Sheet::new("retrieval_rates", title, ["method".into()].into_iter().chain(rates), rows)
    }

    fn curve(
        &self,
        name: &'static str,
        axis: &str,
        place: fn(usize) -> Cell,
        points: fn(&Retrieval) -> &[f64],
    ) -> Sheet {
        let rows = self.by_class().flat_map(|(row, retrieval)| {
            let points = points(retrieval).iter().enumerate();
            points.map(|(at, &point)| vec![row.title().into(), place(at), Cell::Number(point)])
        });
        Sheet::new(name, format!("Precision at {axis}"), ["method", axis, "precision"], rows)
    }

    fn confusion(&self) -> Sheet {
        let mut rows = Vec::new();
        for (row, retrieval) in self.by_class() {
            for (name, class) in &retrieval.per_class {
                rows.extend(class.confusion.iter().map(|(found, &count)| {
                    vec![
                        row.title().into(),
                        name.clone().into(),
                        found.clone().into(),
                        Cell::Count(count),
                    ]
                }));
            }
        }
        let header = ["method", "class", "nearest neighbour's class", "queries"];
        Sheet::new("confusion", "The classes of the nearest neighbours", header, rows)
    }
}

fn filled(sheets: impl IntoIterator<Item = Sheet>) -> Vec<Sheet> {
    sheets.into_iter().filter(|sheet| !sheet.rows.is_empty()).collect()
}

fn header<'a>(start: &[&'a str], measures: &[(&'a str, Measure)]) -> Vec<&'a str> {
    start.iter().copied().chain(measures.iter().map(|&(name, _)| name)).collect()
}

fn cells(
    start: impl IntoIterator<Item = Cell>,
    values: &Measures,
    measures: &[(&str, Measure)],
    cell: fn(Estimate) -> Cell,
) -> Vec<Cell> {
    start.into_iter().chain(measures.iter().map(|&(_, measure)| cell(values[measure]))).collect()
}
