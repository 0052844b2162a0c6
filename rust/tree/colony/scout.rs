//! How an ant picks features: which ones it can see, and which it tries first.

use rand::RngExt;

use super::{Colony, Pheromone};
use crate::random::Stream;
use crate::tree::refine::View;
use crate::tree::shape::{Node, Shape};
use crate::tree::table::Table;

/// A table of up to this many columns is seen whole by every ant.
const WIDEST_WHOLE: usize = 64;
const VIEW_WIDTH: usize = 32;

/// The one view of a narrow table. On a wide one, each ant has its own.
pub struct Sight(Option<View>);

impl Sight {
    pub fn new(table: &Table) -> Self {
        let all: Vec<_> = (0..table.columns.len() as u32).collect();
        Self((all.len() <= WIDEST_WHOLE).then(|| View::new(table, &all)))
    }

    pub fn is_partial(&self) -> bool {
        self.0.is_none()
    }

    /// Calls `act` with a view that includes columns of `tree`.
    pub fn with_view<T>(
        &self,
        colony: &Colony,
        tree: &[Node],
        random: &mut Stream,
        act: impl FnOnce(&View, &mut Stream) -> T,
    ) -> T {
        if let Some(whole) = &self.0 {
            return act(whole, random);
        }
        let table = colony.table;
        let mut columns = Vec::new();
        let add = |columns: &mut Vec<u32>, column| {
            if !columns.contains(&column) {
                columns.push(column);
            }
        };
        tree.splits().take(VIEW_WIDTH / 2).for_each(|split| add(&mut columns, split.column));
        let own = columns.len();
        let on_trails = own + (VIEW_WIDTH - own) / 2;
        for attempt in 0..2 * VIEW_WIDTH {
            let near = own > 0 && attempt % 2 == 0;
            let parent = near.then(|| table.column(columns[random.random_range(0..own)]).feature);
            let followed = colony.pheromone.follow(parent, random);
            if let Some(feature) = followed.filter(|_| columns.len() < on_trails) {
                add(&mut columns, random.random_range(table.columns_of(feature)));
            }
        }
        while columns.len() < VIEW_WIDTH {
            add(&mut columns, random.random_range(0..table.columns.len() as u32));
        }
        act(&View::new(table, &columns), random)
    }
}

pub struct Scout<'a> {
    table: &'a Table<'a>,
    pheromone: &'a Pheromone,
    pub columns: Vec<u32>,
}

impl<'a> Scout<'a> {
    pub fn new(colony: &'a Colony, view: &View) -> Self {
        Self {
            table: colony.table,
            pheromone: &colony.pheromone,
            columns: view.columns().collect(),
        }
    }

    /// A place in the view for a node below column `above`: half the time along a trail.
    pub fn pick(&self, above: Option<u32>, random: &mut Stream) -> usize {
        let parent = above.map(|column| self.table.column(column).feature);
        let followed = self.pheromone.follow(parent, random).filter(|_| random.random());
        let column = followed.map(|feature| random.random_range(self.table.columns_of(feature)));
        let place = column.and_then(|column| self.place_of(column));
        place.unwrap_or_else(|| random.random_range(0..self.columns.len()))
    }

    pub fn place_of(&self, column: u32) -> Option<usize> {
        self.columns.iter().position(|&it| it == column)
    }
}
