//! Correlation-based feature selection (Hall, 1999), with the same results as Weka 3.9.
//!
//! Each subset carries every column's summed uncertainty with its members, so an expansion costs
//! one new row of uncertainties, and nothing is quadratic in the columns.

mod discretise;
mod variable;

use std::rc::Rc;

use fearless_simd::{Level, dispatch};

use self::discretise::Discretiser;
use self::variable::Variable;
use super::Columns;
use crate::error::{Error, Result, require};
use crate::information::x_ln_x_table;
use crate::threads::Workers;
use crate::vectors;

/// The length of the queue, and the number of fruitless expansions that ends the search.
const PATIENCE: usize = 5;
const LEAST_GAIN: f64 = 1e-5;
const COLUMNS_PER_TASK: usize = 2048;

pub struct Cfs {
    pub locally_predictive: bool,
    pub missing_is_level: bool,
    pub max_features: usize,
    pub nominal: Vec<bool>,
}

pub struct Subset {
    /// In the order in which they were added.
    pub members: Vec<usize>,
    pub merit: f64,
    /// Each column's symmetrical uncertainty with the class.
    pub relevance: Vec<f64>,
}

/// A subset that has been expanded.
struct Parent {
    members: Vec<usize>,
    relevance: f64,
    redundancy: f64,
    /// Each column's summed uncertainty with the members. It is infinite for a member.
    overlaps: Vec<f64>,
}

#[derive(Clone)]
struct Child {
    parent: Rc<Parent>,
    added: usize,
    merit: f64,
}

struct Table<'a> {
    variables: Vec<Option<Variable>>,
    relevance: Vec<f64>,
    x_ln_x: Vec<f64>,
    level: Level,
    workers: &'a Workers<'a>,
}

fn merit(size: usize, relevance: f64, redundancy: f64) -> f64 {
    relevance / (size.max(1) as f64 + 2.0 * redundancy).sqrt()
}

impl Cfs {
    pub fn select(&self, columns: &Columns, classes: &[u16], workers: &Workers) -> Result<Subset> {
        let table = self.discretise(columns, classes, workers)?;
        let mut members = self.best_first(&table)?;
        if self.locally_predictive {
            self.add_locally_predictive(&table, &mut members)?;
        }
        let with_earlier = workers.map(members.len(), |at, _| {
            let mut cells = Vec::new();
            Ok(members[..at]
                .iter()
                .map(|&it| table.between(members[at], it, &mut cells))
                .sum::<f64>())
        })?;
        let relevance = members.iter().fold(0.0, |sum, &member| sum + table.relevance[member]);
        let merit = merit(members.len(), relevance, with_earlier.iter().sum());
        Ok(Subset { members, merit, relevance: table.relevance })
    }

    fn discretise<'a>(
        &self,
        columns: &Columns,
        classes: &[u16],
        workers: &'a Workers,
    ) -> Result<Table<'a>> {
        let class_count = classes.iter().max().map_or(0, |&last| usize::from(last) + 1);
        require!(classes.len() == columns.rows(), "need a label for each row");
        require!(
            self.nominal.len() == columns.count(),
            "need to know of each column if it is nominal"
        );
        require!(class_count <= discretise::MAX_LEVELS, "y has too many classes: {class_count}");
        let (x_ln_x, all) =
            (x_ln_x_table(classes.len()), (0..classes.len() as u32).collect::<Vec<_>>());
        let discretiser = Discretiser { classes, class_count, x_ln_x: &x_ln_x };
        let label = Variable::new(classes.to_vec(), class_count, false, &x_ln_x);
        let label = label.ok_or_else(|| Error::Data("y has only one class".into()))?;
        let described = workers.map(columns.count(), |column, workers| {
            let levels =
                discretiser.levels(&columns.get(column, &all)?, self.nominal[column], workers);
            let (codes, levels) = levels.map_err(|error| match error {
                Error::Data(problem) => {
                    Error::Data(format!("column {column} {problem}; is it an id?"))
                }
                other => other,
            })?;
            let variable = Variable::new(codes, levels, self.missing_is_level, &x_ln_x);
            let relevance = variable
                .as_ref()
                .map_or(0.0, |it| it.uncertainty(&label, &x_ln_x, &mut Vec::new()));
            Ok((variable, f64::from(relevance)))
        })?;
        let (variables, relevance) = described.into_iter().unzip();
        Ok(Table { variables, relevance, x_ln_x, level: vectors::selected()?.1, workers })
    }

    fn best_first(&self, table: &Table) -> Result<Vec<usize>> {
        let overlaps = vec![0.0; table.variables.len()];
        let mut parent =
            Rc::new(Parent { members: Vec::new(), relevance: 0.0, redundancy: 0.0, overlaps });
        let (mut queue, mut best, mut stale) = (Vec::<Child>::new(), None::<Child>, 0);
        loop {
            stale += 1;
            let size = parent.members.len() + 1;
            let open = parent.overlaps.iter().enumerate().filter(|_| size <= self.max_features);
            for (added, overlap) in open.filter(|(_, overlap)| overlap.is_finite()) {
                let merit = merit(
                    size,
                    parent.relevance + table.relevance[added],
                    parent.redundancy + overlap,
                );
                let child = || Child { parent: Rc::clone(&parent), added, merit };
                if queue.get(PATIENCE - 1).is_none_or(|last| merit > last.merit) {
                    queue.insert(queue.partition_point(|it| it.merit >= merit), child());
                    queue.truncate(PATIENCE);
                }
                if merit - best.as_ref().map_or(0.0, |best| best.merit) > LEAST_GAIN {
                    (best, stale) = (Some(child()), 0);
                }
            }
            if stale == PATIENCE || queue.is_empty() {
                return Ok(
                    best.map_or(Vec::new(), |it| [&it.parent.members[..], &[it.added]].concat())
                );
            }
            parent = Rc::new(table.expanded(&queue.remove(0))?);
        }
    }

    /// Adds the columns that say more about the class than any member says about them.
    fn add_locally_predictive(&self, table: &Table, members: &mut Vec<usize>) -> Result<()> {
        let mut others: Vec<_> =
            (0..table.relevance.len()).filter(|&it| table.relevance[it] > 0.0).collect();
        others.sort_by(|&a, &b| table.relevance[b].total_cmp(&table.relevance[a]));
        let mut cells = Vec::new();
        for column in others {
            table.workers.check()?;
            let mut covers = |member| {
                member == column
                    || table.between(column, member, &mut cells) > table.relevance[column]
            };
            if members.len() < self.max_features && !members.iter().any(|&member| covers(member)) {
                members.push(column);
            }
        }
        Ok(())
    }
}

impl Table<'_> {
    /// Weka counts two unrelated features as wholly redundant.
    #[inline(always)]
    fn between(&self, a: usize, b: usize, cells: &mut Vec<usize>) -> f64 {
        let (Some(a), Some(b)) = (&self.variables[a], &self.variables[b]) else { return 1.0 };
        let value = a.uncertainty(b, &self.x_ln_x, cells);
        if value == 0.0 { 1.0 } else { value.into() }
    }

    fn expanded(&self, Child { parent, added, .. }: &Child) -> Result<Parent> {
        let (added, mut overlaps) = (*added, parent.overlaps.clone());
        self.workers.fill(&mut overlaps, COLUMNS_PER_TASK, |first, overlaps| {
            let mut cells = Vec::new();
            // Dispatch gives this loop the processor's instruction for counting bits.
            dispatch!(self.level, _ => for (column, overlap) in (first..).zip(overlaps) {
                *overlap += self.between(added, column, &mut cells);
            });
            Ok(())
        })?;
        overlaps[added] = f64::INFINITY;
        Ok(Parent {
            members: [&parent.members[..], &[added]].concat(),
            relevance: parent.relevance + self.relevance[added],
            redundancy: parent.redundancy + parent.overlaps[added],
            overlaps,
        })
    }
}
