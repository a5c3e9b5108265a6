//! Arithmetic on all lanes of a group. The plain methods define the results, and AVX2 replaces
//! them where the processor allows: left to itself, the compiler takes the lanes apart.

use std::array::from_fn;

use pulp::Scalar;
#[cfg(target_arch = "x86_64")]
use pulp::{Arch, cast, x86::V3};

use super::rows::WORD;

/// How many features make a group.
pub(super) const LANES: usize = 8;

pub(super) type Lanes<T = i32> = [T; LANES];

/// Evaluates `$body` with the [`Vectors`] of this processor, compiled for its instruction set.
macro_rules! with_vectors {
    (|$vectors:ident| $body:expr) => {
        match $crate::hgb::lanes::avx2() {
            #[cfg(target_arch = "x86_64")]
            Some($vectors) => $crate::hgb::lanes::in_avx2(
                $vectors,
                #[inline(always)]
                || $body,
            ),
            _ => {
                let $vectors = pulp::Scalar::new();
                $body
            }
        }
    };
}
pub(super) use with_vectors;

/// Declares each operation on two vectors, with what it does to a lane and its AVX2 instruction.
macro_rules! operations {
    ($($name:ident: $lane:ty = $plain:expr, $set:ident.$instruction:ident;)*) => {
        pub(super) trait Lanewise: Copy {$(
            #[inline(always)]
            fn $name(self, a: Lanes<$lane>, b: Lanes<$lane>) -> Lanes<$lane> {
                let plain: fn($lane, $lane) -> $lane = $plain;
                from_fn(|lane| plain(a[lane], b[lane]))
            }
        )*}

        impl Lanewise for Scalar {}

        #[cfg(target_arch = "x86_64")]
        impl Lanewise for V3 {$(
            #[inline(always)]
            fn $name(self, a: Lanes<$lane>, b: Lanes<$lane>) -> Lanes<$lane> {
                cast(self.$set.$instruction(cast(a), cast(b)))
            }
        )*}
    };
}

// A comparison gives a mask, which is -1 where it holds and 0 elsewhere.
operations! {
    add: i32 = i32::wrapping_add, avx2._mm256_add_epi32;
    sub: i32 = i32::wrapping_sub, avx2._mm256_sub_epi32;
    mul: i32 = i32::wrapping_mul, avx2._mm256_mullo_epi32;
    shift_right: i32 = |a, b| a >> b, avx2._mm256_srav_epi32;
    min: i32 = i32::min, avx2._mm256_min_epi32;
    max: i32 = i32::max, avx2._mm256_max_epi32;
    greater: i32 = |a, b| -i32::from(a > b), avx2._mm256_cmpgt_epi32;
    and: i32 = |a, b| a & b, avx2._mm256_and_si256;
    unless: i32 = |mask, b| !mask & b, avx2._mm256_andnot_si256;
    add_floats: f32 = |a, b| a + b, avx._mm256_add_ps;
    mul_floats: f32 = |a, b| a * b, avx._mm256_mul_ps;
    div_floats: f32 = |a, b| a / b, avx._mm256_div_ps;
}

pub(super) trait Vectors: Lanewise {
    #[inline(always)]
    fn to_floats(self, integers: Lanes) -> Lanes<f32> {
        integers.map(|integer| integer as f32)
    }

    /// A bit for each byte, all of whose bits are alike.
    #[inline(always)]
    fn to_bits(self, masks: [u8; WORD]) -> u64 {
        // Each byte keeps the bit of its place, and the product adds them up in the highest.
        let of_eight = |&eight| {
            (u64::from_le_bytes(eight) & 0x8040_2010_0804_0201).wrapping_mul(0x0101_0101_0101_0101)
        };
        masks.as_chunks().0.iter().fold(0, |bits, eight| bits >> 8 | of_eight(eight) & 0xff << 56)
    }
}

impl Vectors for Scalar {}

#[cfg(target_arch = "x86_64")]
impl Vectors for V3 {
    #[inline(always)]
    fn to_floats(self, integers: Lanes) -> Lanes<f32> {
        cast(self.avx._mm256_cvtepi32_ps(cast(integers)))
    }

    #[inline(always)]
    fn to_bits(self, masks: [u8; WORD]) -> u64 {
        let [low, high] = cast(masks);
        let low = self.avx2._mm256_movemask_epi8(low) as u32;
        let high = self.avx2._mm256_movemask_epi8(high) as u32;
        u64::from(high) << 32 | u64::from(low)
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) fn avx2() -> Option<V3> {
    match crate::simd::instruction_set() {
        Arch::V3(simd) => Some(simd),
        Arch::V4(wider) => Some(*wider),
        _ => None,
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn avx2() -> Option<std::convert::Infallible> {
    None
}

/// As for [`crate::simd::vectorized`], the bound must be `FnOnce` itself.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn in_avx2<T>(simd: V3, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(kernel)
}
