//! Runs a job without the GIL, while the calling thread serves Ctrl-C and callbacks.

use std::ops::ControlFlow;
use std::time::Duration;

use pyo3::prelude::*;

use crate::error::Result;
use crate::threads::{self, Monitor, Workers};

struct PythonMonitor<'a> {
    on_step: Option<&'a Py<PyAny>>,
    raised: Option<PyErr>,
}

impl Monitor for PythonMonitor<'_> {
    fn interrupted(&mut self) -> bool {
        if self.raised.is_none() {
            // Attaching fails in a daemon thread while the interpreter shuts down.
            self.raised = Python::try_attach(|py| py.check_signals().err()).flatten();
        }
        self.raised.is_some()
    }

    fn wants_steps(&self) -> bool {
        self.on_step.is_some()
    }

    fn step_done(&mut self) -> ControlFlow<()> {
        let (Some(on_step), None) = (self.on_step, &self.raised) else {
            return ControlFlow::Break(());
        };
        let stop = Python::attach(|py| on_step.call0(py)?.is_truthy(py));
        let stop = stop.unwrap_or_else(|error| {
            self.raised = Some(error);
            true
        });
        if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// The outer error is one that Python raised meanwhile, such as `KeyboardInterrupt`. `on_step` is
/// called after each generation, and stops the search by returning true.
pub fn run<T: Send>(
    py: Python,
    n_jobs: Option<i64>,
    estimate: Duration,
    on_step: Option<&Py<PyAny>>,
    job: impl FnOnce(&Workers) -> Result<T> + Send,
) -> PyResult<Result<T>> {
    let threads = threads::thread_count(n_jobs.unwrap_or(1))?;
    let mut monitor = PythonMonitor { on_step, raised: None };
    let result = py.detach(|| threads::run(threads, estimate, &mut monitor, job));
    monitor.raised.map_or(Ok(result), Err)
}
