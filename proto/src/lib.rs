//! The protocol between a bakeoff coordinator and its workers.
