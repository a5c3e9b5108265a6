//! The statistics against SciPy.
