//! Widens a 32-bit number to the `f64` nearest to its shortest decimal, so that its 0.1 is the 0.1
//! of a CSV.
//!
//! Take the most decimal places at which neighbouring decimals lie further apart than neighbouring
//! `f32`s. At most one of them rounds to the number, and then none is shorter. Otherwise the nearest
//! with one more place does.

const POWERS_OF_TEN: [f64; 13] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];

/// `None` unless it is 0, or its size is from 2⁻¹⁶ to 2²³, where the products below are exact.
#[inline]
pub(super) fn widened(number: f32) -> Option<f64> {
    // Its neighbour is 2 to the minus this away.
    let bits = 150 - (number.to_bits() >> 23 & 0xff) as i32;
    if !(1..=39).contains(&bits) {
        return (number.to_bits() == 0).then_some(0.0);
    }
    let places = (bits as usize * 1233) >> 12;
    let (size, half_step) = (f64::from(number.abs()), f64::from_bits((1022 - bits as u64) << 52));
    let rounded = |scale: f64| (size * scale + 0.5) as i64 as f64;
    let coarse = POWERS_OF_TEN[places];
    let is_enough = (rounded(coarse) - size * coarse).abs() < half_step * coarse;
    let scale = POWERS_OF_TEN[places + usize::from(!is_enough)];
    Some((rounded(scale) / scale).copysign(number.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_printing_and_parsing_give() {
        let edges = (110..=150).flat_map(|power: u32| (power << 23) - 20..(power << 23) + 20);
        let spread = (111 << 23..150 << 23).step_by(3001);
        let mut count = 0;
        for number in edges.chain(spread).map(f32::from_bits).flat_map(|x| [x, -x]) {
            if let Some(wide) = widened(number) {
                assert_eq!(Ok(wide), format!("{number:?}").parse());
                assert_eq!(wide as f32, number);
                count += 1;
            }
        }
        assert!(count > 200_000);
    }
}
