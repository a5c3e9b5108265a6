-- JSON, by name: the measures that have no column. A measure that is null is undefined;
-- one that is absent was not computed. Where the test rows have weights, `total_weight` is their sum.
ALTER TABLE outcomes ADD COLUMN measures TEXT;
ALTER TABLE fold_outcomes ADD COLUMN measures TEXT;

ALTER TABLE outcomes ADD COLUMN overlap_s REAL;
ALTER TABLE outcomes ADD COLUMN bayes_s REAL;

-- Each fold's test rows, classes and scores, cut into parts. A task has them for all folds or none.
CREATE TABLE predictions (
    outcome INTEGER NOT NULL REFERENCES outcomes ON DELETE CASCADE,
    fold    INTEGER NOT NULL,
    part    INTEGER NOT NULL,
    bytes   BLOB NOT NULL,
    PRIMARY KEY (outcome, fold, part)
);
