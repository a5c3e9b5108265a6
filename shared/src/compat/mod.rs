//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

mod row;

pub use row::Row;
