//! Finds the bytes at which the splitter must stop, a block at a time.

use crate::files::raw::Place;

const BLOCK: usize = 64;

/// The separators, quotes and line ends of a text, and the spaces that may open a cell, in order.
/// Its end counts as a line end.
#[derive(Clone, Copy)]
pub(super) struct Stops<'a> {
    bytes: &'a [u8],
    pub separator: u8,
    pub quote: u8,
    next_block: usize,
    /// A bit for each that is left in the last block.
    separators: u64,
    others: u64,
}

impl<'a> Stops<'a> {
    pub(super) fn new(bytes: &'a [u8], start: usize, separator: u8, quote: u8) -> Self {
        Self { bytes, separator, quote, next_block: start, separators: 0, others: 0 }
    }

    #[inline(always)]
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    /// False at the end of the text.
    #[inline(always)]
    fn load_block(&mut self) -> bool {
        let Some(rest) = self.bytes.get(self.next_block..) else { return false };
        (self.separators, self.others) = stops_in(rest, self.separator, self.quote);
        self.next_block += BLOCK;
        true
    }

    /// Passes the cells from `start` on that have no stop but the separator at their end.
    #[inline(always)]
    pub(super) fn take_plain_cells(&mut self, start: &mut usize, places: &mut Vec<Place>) {
        loop {
            let mut ends = self.separators & self.others.wrapping_sub(1) & !self.others;
            self.separators ^= ends;
            let (block, mut from) = (self.next_block.wrapping_sub(BLOCK), *start);
            while ends != 0 {
                let end = block + ends.trailing_zeros() as usize;
                places.push((from..end).into());
                (from, ends) = (end + 1, ends & (ends - 1));
            }
            *start = from;
            if self.others != 0 || !self.load_block() {
                break;
            }
        }
    }

    #[inline(always)]
    fn next(&mut self) -> usize {
        while self.separators | self.others == 0 {
            if !self.load_block() {
                return self.bytes.len();
            }
        }
        let all = self.separators | self.others;
        self.separators &= all - 1;
        self.others &= all - 1;
        self.next_block + all.trailing_zeros() as usize - BLOCK
    }

    #[inline(always)]
    pub(super) fn next_where(&mut self, is_wanted: impl Fn(u8) -> bool) -> usize {
        loop {
            let at = self.next();
            if is_wanted(self.byte(at)) {
                return at;
            }
        }
    }

    #[inline(always)]
    pub(super) fn end_of_cell(&mut self) -> usize {
        let separator = self.separator;
        self.next_where(|byte| byte == separator || byte == b'\n')
    }

    /// Passes an opening quote and all up to its partner, or else to the end of the text. Gives that
    /// place, and whether any quote was doubled.
    #[inline(always)]
    pub(super) fn closing_quote(&mut self, line: &mut usize) -> (usize, bool) {
        let mut has_doubles = false;
        self.next();
        loop {
            let at = self.next();
            if self.byte(at) == self.quote && self.byte(at + 1) == self.quote {
                self.next();
                has_doubles = true;
            } else if self.byte(at) == self.quote || at == self.bytes.len() {
                return (at, has_doubles);
            } else if self.byte(at) == b'\n' {
                *line += 1;
            }
        }
    }
}

/// A bit for each separator, and for each other stop, in the first block of `bytes`.
#[inline(always)]
fn stops_in(bytes: &[u8], separator: u8, quote: u8) -> (u64, u64) {
    let mut padded;
    let block = match bytes.first_chunk() {
        Some(block) => block,
        None => {
            padded = [0x80; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        }
    };
    let (separators, mut others) =
        (bits_of(block, [separator]), bits_of(block, [quote, b'\n', b' ']));
    if others != 0 {
        let may_open_cell = (separators | others) << 1 | 1;
        others &= may_open_cell | bits_of(block, [quote, b'\n']);
    }
    (separators, others)
}

/// A bit for each byte that is one of `wanted`.
#[inline(always)]
fn bits_of<const N: usize>(block: &[u8; BLOCK], wanted: [u8; N]) -> u64 {
    // The compiler does not find the instruction that makes bits of a comparison.
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse2::try_new() {
        return block.as_chunks::<16>().0.iter().rev().fold(0, |bits, &bytes| {
            let equals =
                wanted.map(|it| sse._mm_cmpeq_epi8(pulp::cast(bytes), pulp::cast([it; 16])));
            let any = equals.into_iter().fold(equals[0], |any, own| sse._mm_or_si128(any, own));
            bits << 16 | sse._mm_movemask_epi8(any) as u64
        });
    }
    portable_bits_of(block, wanted)
}

#[inline(always)]
fn portable_bits_of<const N: usize>(block: &[u8; BLOCK], wanted: [u8; N]) -> u64 {
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = wanted.iter().fold(0, |any, &it| any | u8::from(byte == it));
    }
    // The product gathers the lowest bits of eight bytes in its highest byte.
    let gathered = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, &eight| bits << 8 | gathered(eight))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_finds_the_same_bits() {
        for first in 0..=u8::MAX {
            let block: [u8; BLOCK] = std::array::from_fn(|at| first.wrapping_add((at * at) as u8));
            let wanted = [b',', b'\n', 0xff];
            let plain = (0..BLOCK).map(|at| u64::from(wanted.contains(&block[at])) << at).sum();
            assert_eq!((bits_of(&block, wanted), portable_bits_of(&block, wanted)), (plain, plain));
        }
    }
}
