//! The vector instruction set that kernels run on, chosen once at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

use crate::error::{Error, Result};

/// Every level this processor supports, by name, best first.
pub fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("baseline", Some(Level::baseline())),
    ];
    // NEON is part of the 64-bit Arm baseline.
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [("baseline", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The best level, or the one that `EVOMARK_SIMD` names.
pub fn selected() -> Result<(&'static str, Level)> {
    static SELECTED: LazyLock<Result<(&str, Level)>> = LazyLock::new(|| {
        let levels = available();
        let wanted = std::env::var("EVOMARK_SIMD").unwrap_or_default();
        let found = levels.iter().find(|(name, _)| wanted.is_empty() || *name == wanted);
        found.copied().ok_or_else(|| {
            let names: Vec<_> = levels.iter().map(|(name, _)| *name).collect();
            Error::Parameter(format!(
                "EVOMARK_SIMD is {wanted:?}, but this processor offers only {}",
                names.join(", ")
            ))
        })
    });
    SELECTED.clone()
}

/// Whether the level counts the bits of a 512-bit vector in one instruction.
pub fn has_popcount(level: Level) -> bool {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => true,
        _ => false,
    }
}
