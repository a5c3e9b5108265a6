//! Hints to the processor and the compiler, which change no result.

/// Asks for an item's cache line ahead of its use. An index out of bounds does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Marks a loop whose body already fills a vector. The compiler would otherwise spread its
/// iterations over the lanes, at the cost of many shuffles.
#[inline(always)]
pub(crate) fn keep_in_order() {
    std::hint::black_box(());
}
