//! Eight numbers side by side: one for each of eight features that a node tries at once.
//!
//! Lanes never mix, so every instruction set gives the same bits. Each operation is written
//! plainly, and again as its AVX2 instruction, which the compiler does not reliably find by itself.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256i, _CMP_GT_OQ};
use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Deref, DerefMut, Div, Mul, Shl, Shr, Sub};

use pulp::bytemuck::{Pod, cast_mut, cast_ref};
use pulp::cast;
#[cfg(target_arch = "x86_64")]
use pulp::x86::V3;

pub(super) const LANES: usize = 8;

/// An instruction set that this processor has.
pub(super) trait Isa: pulp::Simd {
    /// 32 bytes. As an array they would be taken apart, and put together again at each use.
    type Register: Pod;

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn avx2(self) -> Option<V3> {
        None
    }

    /// Runs `kernel` compiled for this set. As for [`crate::simd::vectorized`], it must be inlined.
    #[inline(always)]
    fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = self.avx2() {
            return simd.vectorize(kernel);
        }
        kernel()
    }

    #[inline(always)]
    fn lanes<T: Number>(self, values: [T; LANES]) -> Lanes<Self, T> {
        self.bits(values)
    }

    /// Lanes with the same bytes as `source`.
    #[inline(always)]
    fn bits<T: Number>(self, source: impl Pod) -> Lanes<Self, T> {
        Lanes { registers: cast(source), isa: self }
    }

    #[inline(always)]
    fn splat<T: Number>(self, value: T) -> Lanes<Self, T> {
        self.lanes([value; LANES])
    }

    /// These values, then zeros.
    #[inline(always)]
    fn padded<const N: usize, T: Number>(self, values: [T; N]) -> Lanes<Self, T> {
        let mut all = [T::zeroed(); LANES];
        all[..N].copy_from_slice(&values);
        self.lanes(all)
    }
}

impl Isa for pulp::Scalar {
    type Register = [u64; 4];
}

#[cfg(target_arch = "x86_64")]
impl Isa for V3 {
    type Register = __m256i;

    #[inline(always)]
    fn avx2(self) -> Option<V3> {
        Some(self)
    }
}

pub(super) trait Number: Pod {
    /// What eight of them fill.
    type Registers<R: Pod>: Pod;
}

impl Number for u32 {
    type Registers<R: Pod> = R;
}

impl Number for f32 {
    type Registers<R: Pod> = R;
}

impl Number for f64 {
    type Registers<R: Pod> = [R; 2];
}

/// Integers wrap, and are below 2³¹ where they are compared or converted. A *mask* is all ones in
/// the lanes where something holds, and 0 in the others.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Isa, T: Number> {
    registers: T::Registers<S::Register>,
    isa: S,
}

impl<S: Isa, T: Number> Deref for Lanes<S, T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &[T; LANES] {
        cast_ref(&self.registers)
    }
}

impl<S: Isa, T: Number> DerefMut for Lanes<S, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; LANES] {
        cast_mut(&mut self.registers)
    }
}

/// Defines an operation on two [`Lanes`], as an operator or as a method.
macro_rules! lanewise {
    (impl $operator:ident::$name:ident for $lane:ty: $($how:tt)*) => {
        impl<S: Isa> $operator for Lanes<S, $lane> {
            type Output = Self;
            lanewise!(@fn $name, $lane, $lane, $($how)*);
        }
    };
    (fn $name:ident($lane:ty) -> $output:ty: $($how:tt)*) => {
        impl<S: Isa> Lanes<S, $lane> {
            lanewise!(@pub(super) fn $name, $lane, $output, $($how)*);
        }
    };
    (@$vis:vis fn $name:ident, $lane:ty, $output:ty,
        $set:ident.$instruction:ident$(::<$mode:path>)?, $plain:expr
    ) => {
        #[inline(always)]
        $vis fn $name(self, other: Self) -> Lanes<S, $output> {
            #[cfg(target_arch = "x86_64")]
            if let Some(simd) = self.isa.avx2() {
                let mut ours: [_; size_of::<$lane>() / 4] = cast(self.registers);
                let theirs: [_; size_of::<$lane>() / 4] = cast(other.registers);
                for half in 0..ours.len() {
                    ours[half] = simd.$set.$instruction$(::<{ $mode }>)?(ours[half], theirs[half]);
                }
                return self.isa.bits(ours);
            }
            let plain: fn($lane, $lane) -> $output = $plain;
            self.isa.lanes(from_fn(|lane| plain(self[lane], other[lane])))
        }
    };
}

lanewise!(impl Add::add for u32: avx2._mm256_add_epi32, u32::wrapping_add);
lanewise!(impl Sub::sub for u32: avx2._mm256_sub_epi32, u32::wrapping_sub);
lanewise!(impl Mul::mul for u32: avx2._mm256_mullo_epi32, u32::wrapping_mul);
lanewise!(impl BitAnd::bitand for u32: avx2._mm256_and_si256, |a, b| a & b);
lanewise!(impl BitOr::bitor for u32: avx2._mm256_or_si256, |a, b| a | b);
lanewise!(impl Shl::shl for u32: avx2._mm256_sllv_epi32, u32::unbounded_shl);
lanewise!(impl Shr::shr for u32: avx2._mm256_srlv_epi32, u32::unbounded_shr);
lanewise!(fn min(u32) -> u32: avx2._mm256_min_epu32, Ord::min);
lanewise!(fn max(u32) -> u32: avx2._mm256_max_epu32, Ord::max);
lanewise!(fn equals(u32) -> u32: avx2._mm256_cmpeq_epi32, |a, b| mask(a == b));
lanewise!(fn above(u32) -> u32: avx2._mm256_cmpgt_epi32, |a, b| mask(a > b));

lanewise!(impl Add::add for f32: avx._mm256_add_ps, |a, b| a + b);
lanewise!(impl Sub::sub for f32: avx._mm256_sub_ps, |a, b| a - b);
lanewise!(impl Mul::mul for f32: avx._mm256_mul_ps, |a, b| a * b);
lanewise!(impl Div::div for f32: avx._mm256_div_ps, |a, b| a / b);
lanewise!(fn min(f32) -> f32: avx._mm256_min_ps, |a, b| if a < b { a } else { b });
lanewise!(fn max(f32) -> f32: avx._mm256_max_ps, |a, b| if a > b { a } else { b });
lanewise!(fn above(f32) -> u32: avx._mm256_cmp_ps::<_CMP_GT_OQ>, |a, b| mask(a > b));

lanewise!(impl Add::add for f64: avx._mm256_add_pd, |a, b| a + b);
lanewise!(impl Sub::sub for f64: avx._mm256_sub_pd, |a, b| a - b);
lanewise!(impl Mul::mul for f64: avx._mm256_mul_pd, |a, b| a * b);
lanewise!(impl Div::div for f64: avx._mm256_div_pd, |a, b| a / b);
lanewise!(impl BitOr::bitor for f64: avx._mm256_or_pd, |a, b| bitwise(a, b, u64::bitor));
lanewise!(impl BitXor::bitxor for f64: avx._mm256_xor_pd, |a, b| bitwise(a, b, u64::bitxor));
lanewise!(fn max(f64) -> f64: avx._mm256_max_pd, |a, b| if a > b { a } else { b });

#[inline(always)]
fn bitwise(a: f64, b: f64, operation: fn(u64, u64) -> u64) -> f64 {
    f64::from_bits(operation(a.to_bits(), b.to_bits()))
}

#[inline(always)]
fn mask(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

impl<S: Isa> Lanes<S, u32> {
    #[inline(always)]
    pub(super) fn to_f32(self) -> Lanes<S, f32> {
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx, .. }) = self.isa.avx2() {
            return self.isa.bits(avx._mm256_cvtepi32_ps(cast(self.registers)));
        }
        self.isa.lanes(from_fn(|lane| self[lane] as i32 as f32))
    }

    /// A mask becomes -1.
    #[inline(always)]
    pub(super) fn to_f64(self) -> Lanes<S, f64> {
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx, .. }) = self.isa.avx2() {
            let [low, high]: [_; 2] = cast(self.registers);
            let halves = [avx._mm256_cvtepi32_pd(low), avx._mm256_cvtepi32_pd(high)];
            return self.isa.bits(halves);
        }
        self.isa.lanes(from_fn(|lane| f64::from(self[lane] as i32)))
    }

    /// A mask as one bit for each lane.
    #[inline(always)]
    pub(super) fn to_bits(self) -> u8 {
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx, .. }) = self.isa.avx2() {
            return avx._mm256_movemask_ps(cast(self.registers)) as u8;
        }
        (0..LANES).fold(0, |bits, lane| bits | (self[lane] as u8 & 1 << lane))
    }
}
