//! From digits to the nearest `f64`.

pub(super) const fn each_byte(byte: u8) -> u64 {
    u64::MAX / 0xff * byte as u64
}

/// Of eight digits. Each step joins neighbours: to groups of two, four and eight.
#[inline(always)]
pub(super) fn value_of(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10).wrapping_add(digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff_ffff) * 10_000 + (fours >> 32)
}

/// For at most 15 digits and a [`power_of_ten`]. Both are exact, so the division is the only rounding.
#[inline(always)]
pub(super) fn exactly_divided(digits: u64, power: f64) -> f64 {
    // AVX2 has no instruction that converts 64 bits.
    const OFFSET: f64 = (1_u64 << 52) as f64;
    (f64::from_bits(OFFSET.to_bits() | digits) - OFFSET) / power
}

/// For at most 15 `places`.
#[inline(always)]
pub(super) fn power_of_ten(places: usize) -> f64 {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    POWERS[places % 16]
}

/// For each power of ten, the first 64 bits of its reciprocal, and the power of two that they are
/// too large by.
const RECIPROCALS: [(u64, u32); 28] = {
    let (mut table, mut places) = ([(0, 0); 28], 0);
    while places < table.len() {
        let fives = 5_u128.pow(places as u32);
        let shift = 63 + fives.next_power_of_two().ilog2();
        table[places] = (((1 << shift) / fives) as u64, shift + places as u32);
        places += 1;
    }
    table
};

/// The `f64` nearest to `digits` / 10^`places`, by the idea of Eisel and Lemire: a product with the
/// reciprocal has 11 bits to spare and is short by less than 4 in them, which seldom matters.
#[inline(always)]
pub(super) fn divided(digits: u64, places: usize) -> Option<f64> {
    let &(reciprocal, shift) = RECIPROCALS.get(places)?;
    if digits == 0 {
        return Some(0.0);
    }
    let zeros = digits.leading_zeros();
    let product = ((u128::from(digits << zeros) * u128::from(reciprocal)) >> 64) as u64;
    let lacking = u32::from(product >> 63 == 0);
    let product = product << lacking;
    let (kept, spare, half) = (product >> 11, product & 0x7ff, 0x400);
    let scale = f64::from_bits(u64::from(1023 + 64 + 11 - shift - zeros - lacking) << 52);
    let is_sure = !(half - 3..=half).contains(&spare);
    is_sure.then_some((kept + u64::from(spare > half)) as i64 as f64 * scale)
}
