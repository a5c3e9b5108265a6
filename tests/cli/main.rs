//! Drives the real executable, as a user would.
#![allow(clippy::unwrap_used)]

mod answer;
mod basics;
mod budget;
mod choose;
mod columns;
mod compare;
mod conditions;
mod costs;
mod ensemble;
mod extract;
mod faults;
mod files;
mod growth;
mod harness;
mod library;
mod listed_models;
mod manual;
mod model_file;
mod predict;
mod predictions;
mod protocol;
mod releases;
mod report;
mod scores;
mod security;
mod stop;
mod storage;
mod suites;
mod traps;
mod verdicts;
mod waits;
