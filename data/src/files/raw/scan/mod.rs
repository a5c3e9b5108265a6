//! Reads the numerals in a run of cells.
//!
//! Their signs and lengths vary at random. So they are read side by side, eight bytes of each at a
//! time, by arithmetic that has no branch and that the compiler can spread over vector lanes. Each
//! result is the nearest `f64`.

mod arithmetic;
#[cfg(test)]
mod tests;

use self::arithmetic::{divided, each_byte, exactly_divided, power_of_ten, value_of};
use super::numeral::{Marks, Written};
use super::{PackedCell, Place};
use crate::lanes::vectorized;

/// The most cells that are read side by side.
pub(in crate::files) const RUN: usize = 64;
const MOST_WORDS: usize = 3;

/// What is known of each cell. All the work is in numbers of one width, which share vector lanes.
#[derive(Debug)]
pub(super) struct Scan {
    /// Each with its mark taken for the decimal one.
    pub cells: [PackedCell; RUN],
    pub written: [Written; RUN],
    /// The first eight bytes, and at last the bits of `written`.
    heads: [u64; RUN],
    /// Of the digits and the mark.
    ends: [u64; RUN],
    lengths: [u64; RUN],
    exponents: [i64; RUN],
    /// As one whole number.
    digits: [u64; RUN],
    /// How many digits follow the mark.
    places: [u64; RUN],
    marks: [u64; RUN],
    /// Not 0 where the scan gives up.
    faults: [u64; RUN],
}

impl Scan {
    pub(super) fn new() -> Box<Self> {
        let [heads, ends, lengths, digits, places, marks, faults] = [[0; RUN]; 7];
        let (cells, written, exponents) =
            ([PackedCell(0); RUN], [Written::default(); RUN], [0; RUN]);
        Box::new(Self {
            cells,
            written,
            heads,
            ends,
            lengths,
            exponents,
            digits,
            places,
            marks,
            faults,
        })
    }

    /// Gives a bit for each cell that it leaves unread, and the marks of the others. It also leaves
    /// the numerals that are rare: with over 19 significant digits or a far exponent, all but
    /// halfway between two `f64`s, or at either end of the file.
    pub(super) fn read(&mut self, file: &[u8], cells: &[Place]) -> (u64, Marks) {
        vectorized(
            #[inline(always)]
            || {
                let cells = &cells[..cells.len().min(RUN)];
                let longest = self.start(file, cells);
                let has_exponents = longest > 8 && self.take_exponents(file, cells.len());
                for word in (0..longest.div_ceil(8).min(MOST_WORDS)).rev() {
                    self.take_word(file, cells.len(), word);
                }
                self.divide(cells.len(), longest <= 15 && !has_exponents);
                self.finish(cells)
            },
        )
    }

    /// Gives the greatest length without a sign.
    #[inline(always)]
    fn start(&mut self, file: &[u8], cells: &[Place]) -> usize {
        for (head, cell) in self.heads.iter_mut().zip(cells) {
            *head = word_at(file, cell.range().start as u64);
        }
        let mut longest = 0;
        for (lane, cell) in cells.iter().enumerate() {
            let (start, end) = (cell.range().start as u64, cell.range().end as u64);
            let [minus, plus] = [b'-', b'+'].map(|sign| self.heads[lane] & 0xff == u64::from(sign));
            self.ends[lane] = end;
            self.lengths[lane] = end - start - u64::from((minus | plus) & (end != start));
            self.faults[lane] =
                u64::from((end < 8 * (MOST_WORDS as u64 + 1)) | (self.heads[lane] == 0));
            longest = longest.max(self.lengths[lane] as u32);
        }
        (self.exponents, self.digits, self.places, self.marks) =
            ([0; RUN], [0; RUN], [0; RUN], [0; RUN]);
        longest as usize
    }

    /// Those of the form `e-05`. Gives whether there are any.
    #[inline(always)]
    fn take_exponents(&mut self, file: &[u8], cells: usize) -> bool {
        let mut has_any = false;
        for lane in 0..cells {
            let end = self.ends[lane] as usize;
            if let Some(b'e' | b'E') = file.get(end.wrapping_sub(4))
                && let [sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] =
                    file[end - 3..end]
                && self.lengths[lane] > 4
            {
                let size = i64::from((tens - b'0') * 10 + (ones - b'0'));
                self.exponents[lane] = if sign == b'-' { -size } else { size };
                self.ends[lane] -= 4;
                self.lengths[lane] -= 4;
                has_any = true;
            }
        }
        has_any
    }

    /// Appends the digits of each cell's `word`th word from its end.
    #[inline(always)]
    fn take_word(&mut self, file: &[u8], cells: usize, word: usize) {
        let (mut words, after) = ([0; RUN], 8 * word as u64);
        for (word, end) in words.iter_mut().zip(&self.ends).take(cells) {
            *word = word_at(file, end.wrapping_sub(after + 8));
        }
        for (lane, &word) in words[..cells].iter().enumerate() {
            let foreign = ((8 + after) as i64 - self.lengths[lane] as i64).max(0) as u64;
            let own = if foreign < 8 { u64::MAX << (8 * foreign) } else { 0 };
            let values = (word ^ each_byte(b'0')) & own;
            // The top bit of each byte that is not a digit. It can only be a lone mark.
            let raised = (values & each_byte(0x7f)) + each_byte(0x80 - 10);
            let tops = (raised | values) & each_byte(0x80);
            let (has_mark, had_mark) = (tops != 0, self.marks[lane] != 0);
            // Masks of the bytes before the mark, and of those with it.
            let before = (tops >> 7).wrapping_sub(has_mark.into());
            let through = (tops << 1).wrapping_sub(has_mark.into());
            let is = |mark| has_mark & ((word ^ each_byte(mark)) & (through ^ before) == 0);
            let mark = u64::from(is(b'.')) * u64::from(Marks::POINT)
                + u64::from(is(b',')) * u64::from(Marks::COMMA);
            let is_full = self.digits[lane] as i64 >= (u64::MAX / 100_000_000) as i64;
            self.faults[lane] |= tops & tops.wrapping_sub(1)
                | u64::from(has_mark & (had_mark | (mark == 0)) | is_full);
            self.marks[lane] |= mark;
            self.places[lane] +=
                if has_mark | had_mark { u64::from((!through).count_ones() / 8) } else { 0 };
            let scale: u32 = if has_mark { 10_000_000 } else { 100_000_000 };
            let value = value_of(values & !through | (values & before) << 8);
            self.digits[lane] = self.digits[lane].wrapping_mul(scale.into()).wrapping_add(value);
        }
    }

    #[inline(always)]
    fn divide(&mut self, cells: usize, is_short: bool) {
        let lanes = self.cells[..cells].iter_mut().zip(&self.digits);
        if is_short {
            // Looking them up on the way would keep the divisions out of the vector lanes.
            let mut powers = [1.0; RUN];
            for (power, &places) in powers.iter_mut().zip(&self.places) {
                *power = power_of_ten(places as usize);
            }
            for ((cell, &digits), &power) in lanes.zip(&powers) {
                cell.0 = exactly_divided(digits, power).to_bits();
            }
        } else {
            for (((cell, &digits), &places), exponent) in
                lanes.zip(&self.places).zip(&self.exponents)
            {
                let places = (places as i64 - exponent) as usize;
                cell.0 = divided(digits, places).unwrap_or(f64::NAN).to_bits();
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, cells: &[Place]) -> (u64, Marks) {
        let (mut unread, mut all_marks) = (0, 0);
        for (lane, cell) in cells.iter().enumerate() {
            let (start, end) = (cell.range().start as u64, cell.range().end as u64);
            let (length, digits) = (self.lengths[lane] as i64, self.digits[lane] as i64);
            let sign = u64::from(self.heads[lane] & 0xff == u64::from(b'-')) << 63;
            let value = f64::from_bits(self.cells[lane].0 | sign) + 0.0;
            let is_read = (length > i64::from(self.marks[lane] != 0))
                & (length <= 8 * MOST_WORDS as i64)
                & (self.faults[lane] == 0)
                & !value.is_nan();
            let opens_well = (length == 5) & (digits >= 1_000)
                | (length == 6) & (digits >= 10_000)
                | (length == 7) & (digits >= 100_000);
            let may_group = opens_well & (self.places[lane] == 3) & (self.ends[lane] == end);
            let marks = self.marks[lane] | (u64::from(may_group) * u64::from(Marks::MAY_GROUP));
            self.cells[lane].0 = value.to_bits();
            self.heads[lane] = Written::bits(self.heads[lane], start, end - start, marks);
            all_marks |= if is_read { marks } else { 0 };
            unread |= u64::from(!is_read) << lane;
        }
        for (written, &bits) in self.written.iter_mut().zip(&self.heads).take(cells.len()) {
            *written = Written::from_bits(bits);
        }
        (unread, Marks(all_marks as u8))
    }
}

/// Eight bytes with the first as the lowest, or 0 if the file lacks any.
#[inline(always)]
fn word_at(file: &[u8], start: u64) -> u64 {
    let bytes = file.get(start as usize..(start as usize).wrapping_add(8));
    bytes.and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u64::from_le_bytes(bytes))
}
