//! Statistics, charts and the report for bakeoff.
