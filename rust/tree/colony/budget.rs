//! When a search stops.

use std::time::{Duration, Instant};

use crate::threads::Workers;

/// Tells inner loops to wrap up, because time is over or the call was cancelled.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    started: Instant,
    deadline: Option<Instant>,
    workers: &'a Workers<'a>,
}

impl<'a> Clock<'a> {
    pub fn new(limit: Option<Duration>, workers: &'a Workers<'a>) -> Self {
        let started = Instant::now();
        Self { started, deadline: limit.and_then(|limit| started.checked_add(limit)), workers }
    }

    pub fn is_up(&self) -> bool {
        self.workers.check().is_err() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    pub fn elapsed(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// A clock that runs out after `share` of the time that is left.
    pub fn part(&self, share: f64) -> Self {
        let now = Instant::now();
        let deadline =
            self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(share));
        Self { deadline, ..*self }
    }

    pub fn without_deadline(&self) -> Self {
        Self { deadline: None, ..*self }
    }

    /// The share of the time from `since` to the deadline that has passed.
    pub fn progress(&self, since: Instant) -> f64 {
        let whole = |end: Instant| end.saturating_duration_since(since).as_secs_f64().max(1e-9);
        self.deadline.map_or(0.0, |end| since.elapsed().as_secs_f64() / whole(end))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effort {
    /// What the algorithm thinks enough. It does not depend on the machine.
    Auto,
    Iterations(usize),
    UntilTime,
}

/// An [`Effort`] made definite, for one run of a colony.
#[derive(Debug, Clone, Copy)]
pub enum Budget {
    /// Ends when the work is spent, or after `patience` iterations without a better tree.
    Work {
        work: f64,
        patience: usize,
    },
    Iterations(usize),
    UntilTime,
}

impl Effort {
    /// `share` of this effort, where `auto` is the whole of [`Effort::Auto`].
    pub fn budget(self, auto: Budget, share: f64) -> Budget {
        let part = |count: usize| (count as f64 * share).ceil() as usize;
        match (self, auto) {
            (Self::Iterations(count), _) | (Self::Auto, Budget::Iterations(count)) => {
                Budget::Iterations(part(count))
            }
            (Self::Auto, Budget::Work { work, patience }) => {
                Budget::Work { work: work * share, patience: part(patience) }
            }
            _ => Budget::UntilTime,
        }
    }
}
