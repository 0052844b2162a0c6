//! The one term from which entropies of counts are built.

/// `x ln x`, and 0 at 0.
pub fn x_ln_x(x: f64) -> f64 {
    if x > 0.0 { x * x.ln() } else { 0.0 }
}

/// [`x_ln_x`] of every count up to `largest`.
pub fn x_ln_x_table(largest: usize) -> Vec<f64> {
    (0..=largest).map(|count| x_ln_x(count as f64)).collect()
}

/// The number of bits set in both.
#[inline(always)]
pub fn overlap(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}
