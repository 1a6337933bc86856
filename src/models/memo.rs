//! A number that is computed when first asked for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Like a `OnceLock<f64>`, but as cheap as a plain number: threads that race merely compute the same
/// value twice. NaN stands for "not yet", so a NaN result is never kept.
pub(super) struct Memo(AtomicU64);

impl Memo {
    #[inline]
    pub fn get(&self, compute: impl FnOnce() -> f64) -> f64 {
        let mut value = f64::from_bits(self.0.load(Relaxed));
        if value.is_nan() {
            value = compute();
            self.0.store(value.to_bits(), Relaxed);
        }
        value
    }
}

impl Default for Memo {
    #[inline]
    fn default() -> Self {
        Self(AtomicU64::new(f64::NAN.to_bits()))
    }
}

impl Clone for Memo {
    #[inline]
    fn clone(&self) -> Self {
        Self(AtomicU64::new(self.0.load(Relaxed)))
    }
}
