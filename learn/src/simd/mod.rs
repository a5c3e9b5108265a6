//! Vector kernels, with the instruction set picked at run time.
//!
//! Every instruction set gives the same bits: lanes never mix except in a written-out order, and
//! Rust neither reorders nor fuses floating-point operations.

mod aligned;
mod dots;
mod exp;
mod gaussian;
mod hints;
mod libm_lanes;
mod linear;
mod matrix;
mod panels;
mod product;
pub(crate) mod working_set;

pub(crate) use aligned::AlignedVec;
pub(crate) use dots::{DOTS, dots};
pub(crate) use exp::{exp, exp_in_place};
pub(crate) use gaussian::{Span, gaussian, spans};
pub(crate) use hints::{keep_in_order, prefetch};
pub(crate) use libm_lanes::{exp_below, log_of_normal};
pub(crate) use linear::{add_scaled, dot};
pub(crate) use matrix::Matrix;
pub(crate) use panels::{AbsoluteGap, PANEL, Panels, Points, Product, SquaredGap, Term, padded};
use pulp::Arch;

/// Runs `kernel` compiled for the widest vectors at hand. Only inlined code is widened, so mark a
/// closure, and whatever it calls, `#[inline(always)]`.
///
/// The bound must be `FnOnce` itself: any other kind of closure is called through a shim that is
/// not inlined, and quietly keeps the narrowest vectors.
#[inline(always)]
pub(crate) fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    instruction_set().dispatch(kernel)
}

/// Keeps an array on the boundaries of cache lines, since a vector that straddles one is slow.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub(crate) T);

/// The widest vectors at hand.
#[inline(always)]
pub(crate) fn instruction_set() -> Arch {
    #[cfg(test)]
    if let Some(arch) = testing::FORCED.get() {
        return arch;
    }
    Arch::new()
}

#[cfg(test)]
pub(crate) mod testing {
    use std::cell::Cell;
    use std::fmt::Debug;

    use pulp::Arch;

    thread_local! {
        pub(super) static FORCED: Cell<Option<Arch>> = const { Cell::new(None) };
    }

    /// Runs `job` under each instruction set of this machine, and returns the answer they share.
    pub(crate) fn on_every_instruction_set<T: PartialEq + Debug>(job: impl Fn() -> T) -> T {
        let widest = job();
        #[cfg(target_arch = "x86_64")]
        let between = pulp::x86::V3::try_new().map(Arch::V3);
        #[cfg(not(target_arch = "x86_64"))]
        let between = None;
        for arch in [Arch::Scalar].into_iter().chain(between) {
            FORCED.set(Some(arch));
            let answer = job();
            FORCED.set(None);
            assert_eq!(answer, widest, "{arch:?} differs from {:?}", Arch::new());
        }
        widest
    }
}
