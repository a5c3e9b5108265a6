//! Whole tasks, from a recipe or a table to an outcome.
