//! Threads, cancellation and progress, shared by every kernel and search.
//!
//! [`run`] moves a job to a pool that lives for one call, because rayon's global pool hangs a
//! forked child. The calling thread stays free to serve a [`Monitor`]; workers never call it.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use rayon::prelude::*;

use crate::error::{Error, Result, require};

const MAX_THREADS: usize = 256;
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Starting a pool costs about as much as it would save on a job this short.
const TOO_SHORT_TO_SHARE: Duration = Duration::from_micros(400);

/// The number of threads that scikit-learn's `n_jobs` stands for. Negative values count back from
/// the usable cores, of which `OMP_NUM_THREADS` may allow fewer: joblib sets it in its workers.
pub fn thread_count(n_jobs: i64) -> Result<usize> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    require!(n_jobs != 0, "n_jobs must not be 0; use 1 for one thread or -1 for all cores");
    let asked = n_jobs.unsigned_abs() as usize;
    if n_jobs > 0 {
        return Ok(asked.min(MAX_THREADS));
    }
    // OpenMP allows a list, one entry for each level of nesting.
    let setting = std::env::var("OMP_NUM_THREADS").unwrap_or_default();
    let cap = setting.split(',').next().and_then(|first| first.trim().parse().ok());
    Ok((*CORES + 1).saturating_sub(asked).min(cap.unwrap_or(MAX_THREADS)).max(1))
}

/// Watches a job from the calling thread.
pub trait Monitor {
    /// Polled while the job runs; `true` abandons it.
    fn interrupted(&mut self) -> bool;
    /// Whether [`Monitor::step_done`] should be called at all.
    fn wants_steps(&self) -> bool;
    /// A search finished a generation; `Break` asks it to wrap up with what it has.
    fn step_done(&mut self) -> ControlFlow<()>;
}

/// Lets a job run to its end.
pub struct Unwatched;

impl Monitor for Unwatched {
    fn interrupted(&mut self) -> bool {
        false
    }
    fn wants_steps(&self) -> bool {
        false
    }
    fn step_done(&mut self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

enum Event<T> {
    Step(Sender<ControlFlow<()>>),
    Done(T),
}

/// A job's handle on its threads.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    threads: usize,
    cancelled: &'a AtomicBool,
    on_step: Option<&'a (dyn Fn() -> ControlFlow<()> + Sync)>,
}

impl Workers<'static> {
    /// The calling thread alone, never cancelled.
    pub fn inline() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { threads: 1, cancelled: &NEVER, on_step: None }
    }
}

impl Workers<'_> {
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The same job, for a part that should not be split further.
    pub fn serial(&self) -> Self {
        Self { threads: 1, ..*self }
    }

    /// The threads for each of `tasks` tasks, which has its own only if they are too few to keep
    /// the pool busy.
    pub fn within(&self, tasks: usize) -> Self {
        if tasks >= 8 * self.threads { self.serial() } else { *self }
    }

    /// Long loops call this every few milliseconds.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports a finished generation and waits for the answer, so an early stop is reproducible.
    pub fn step_done(&self) -> Result<ControlFlow<()>> {
        let flow = self.on_step.map_or(ControlFlow::Continue(()), |on_step| on_step());
        self.check().map(|()| flow)
    }

    /// `task(0), ..., task(count - 1)` in order.
    pub fn map<T: Send>(
        &self,
        count: usize,
        task: impl Fn(usize, &Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let inner = self.within(count);
        let checked = |index| self.check().and_then(|()| task(index, &inner));
        if self.threads == 1 || count == 1 {
            let mut results = Vec::with_capacity(count);
            for index in 0..count {
                results.push(checked(index)?);
            }
            return Ok(results);
        }
        let grain = count.div_ceil(256 * self.threads).max(1);
        (0..count).into_par_iter().with_max_len(grain).map(checked).collect()
    }

    /// Fills `output` in pieces of `piece` items. `task` gets a piece and the index of its start.
    pub fn fill<T: Send>(
        &self,
        output: &mut [T],
        piece: usize,
        task: impl Fn(usize, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let checked = |(index, items)| self.check().and_then(|()| task(index * piece, items));
        if self.threads == 1 || output.len() <= piece {
            return output.chunks_mut(piece).enumerate().try_for_each(checked);
        }
        output.par_chunks_mut(piece).enumerate().try_for_each(checked)
    }

    /// Feeds `0..count` to one state per thread. Which state sees which index is arbitrary, so
    /// the states must be merged exactly: integers, not floats.
    pub fn fold<State: Send>(
        &self,
        count: usize,
        init: impl Fn() -> State + Sync,
        task: impl Fn(&mut State, usize) + Sync,
    ) -> Result<Vec<State>> {
        let next = AtomicUsize::new(0);
        self.map(self.threads.min(count).max(1), |_, _| {
            let mut state = init();
            loop {
                let index = next.fetch_add(1, Relaxed);
                if index >= count {
                    return Ok(state);
                }
                self.check()?;
                task(&mut state, index);
            }
        })
    }
}

/// Runs `job` on up to `threads` threads. `estimate` is its rough time on one thread: a short job
/// stays on the calling thread.
pub fn run<T: Send>(
    threads: usize,
    estimate: Duration,
    monitor: &mut impl Monitor,
    job: impl FnOnce(&Workers) -> Result<T> + Send,
) -> Result<T> {
    let wants_steps = monitor.wants_steps();
    let inline_limit = if threads > 1 { TOO_SHORT_TO_SHARE } else { POLL_INTERVAL };
    if estimate < inline_limit && !wants_steps {
        return job(&Workers::inline());
    }
    let threads = threads.max(1);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| Error::Threads(error.to_string()))?;
    let cancelled = &AtomicBool::new(false);
    let (sender, events) = mpsc::channel();
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| {
            let on_step = || {
                let (reply, answer) = mpsc::channel();
                let _ = sender.send(Event::Step(reply));
                answer.recv().unwrap_or(ControlFlow::Break(()))
            };
            let on_step = wants_steps.then_some(&on_step as _);
            let _ = sender.send(Event::Done(job(&Workers { threads, cancelled, on_step })));
        });
        loop {
            let step = match events.recv_timeout(POLL_INTERVAL) {
                Ok(Event::Done(result)) => return result,
                Ok(Event::Step(reply)) => Some((reply, monitor.step_done())),
                Err(RecvTimeoutError::Timeout) => None,
                // The job panicked; the scope passes that on as it closes.
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
            };
            if monitor.interrupted() {
                cancelled.store(true, Relaxed);
            }
            if let Some((reply, flow)) = step {
                let _ = reply.send(flow);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Script {
        interrupt: bool,
        steps_left: usize,
    }

    impl Monitor for Script {
        fn interrupted(&mut self) -> bool {
            self.interrupt
        }
        fn wants_steps(&self) -> bool {
            true
        }
        fn step_done(&mut self) -> ControlFlow<()> {
            self.steps_left -= 1;
            if self.steps_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }
    }

    #[test]
    fn map_keeps_order_and_fold_sees_each_index_once() {
        let (squares, sums) = run(3, Duration::MAX, &mut Unwatched, |workers| {
            let squares = workers.map(1000, |index, _| Ok(index * index))?;
            Ok((squares, workers.fold(1000, || 0, |sum, index| *sum += index)?))
        })
        .unwrap();
        assert_eq!(squares, (0..1000).map(|index| index * index).collect::<Vec<_>>());
        assert_eq!(sums.iter().sum::<usize>(), 499_500);
    }

    #[test]
    fn an_interrupt_ends_an_endless_job() {
        let mut monitor = Script { interrupt: true, steps_left: 1 };
        let result = run(2, Duration::MAX, &mut monitor, |workers| {
            workers.fold(usize::MAX, || (), |(), _| ())
        });
        assert_eq!(result, Err(Error::Cancelled));
    }

    #[test]
    fn a_stop_request_arrives_at_the_step_that_caused_it() {
        let mut monitor = Script { interrupt: false, steps_left: 7 };
        let steps = run(2, Duration::ZERO, &mut monitor, |workers| {
            let mut steps = 1;
            while workers.step_done()?.is_continue() {
                steps += 1;
            }
            Ok(steps)
        });
        assert_eq!(steps, Ok(7));
    }
}
