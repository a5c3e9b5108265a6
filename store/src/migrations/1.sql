CREATE TABLE campaign (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    name        TEXT NOT NULL,
    documents   TEXT NOT NULL,  -- JSON: the campaign files, and what their paths resolved to
    fingerprint BLOB NOT NULL   -- of the plan that every position below refers to
);

-- What the scheduler must know after a crash. It is emptied when the plan changes.
CREATE TABLE recovery (
    key   TEXT PRIMARY KEY,
    value BLOB NOT NULL
);

-- Parsed data files, by the SHA-256 of their content.
CREATE TABLE files (
    content BLOB NOT NULL,
    part    INTEGER NOT NULL,
    bytes   BLOB NOT NULL,
    PRIMARY KEY (content, part)
);

CREATE TABLE workers (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    cpu     TEXT NOT NULL,
    threads INTEGER NOT NULL,
    version TEXT NOT NULL,
    remote  INTEGER NOT NULL
);

-- Keyed by position and not by task: positions arrive nearly in order, so a commit touches a few
-- pages, where an index of hashes would touch one per row.
CREATE TABLE outcomes (
    id           INTEGER PRIMARY KEY,
    position     INTEGER UNIQUE,    -- in the current plan; NULL while the row is set aside
    reproducible INTEGER NOT NULL,
    lost         INTEGER NOT NULL,  -- failed by the coordinator's verdict, with no worker's result
    curves       TEXT,

    task TEXT NOT NULL, dataset TEXT NOT NULL, source TEXT NOT NULL,
    alpha REAL, unbal REAL, noise REAL, points INTEGER, dimensions INTEGER, classes INTEGER,
    covariance_columns INTEGER, clusters INTEGER, label_noise REAL, irrelevant INTEGER, tail_df REAL,
    repetition INTEGER NOT NULL, model TEXT NOT NULL, seed INTEGER NOT NULL, protocol TEXT NOT NULL,

    status TEXT NOT NULL, error TEXT, params TEXT, converged INTEGER, worker TEXT,
    numerics INTEGER NOT NULL,

    overlap REAL, r_value REAL, n_train INTEGER, n_test INTEGER,
    tp INTEGER, fp INTEGER, fn INTEGER, tn INTEGER, confusion TEXT,
    accuracy REAL, balanced_accuracy REAL, precision REAL, recall REAL, f1 REAL, macro_f1 REAL,
    kappa REAL, mcc REAL, label_auc REAL, label_rmse REAL, label_mse REAL, label_log_loss REAL,
    roc_auc REAL, pr_auc REAL, log_loss REAL, brier REAL,
    train_s REAL, test_s REAL, total_s REAL, cpu_s REAL,
    bayes_error REAL, balanced_bayes_error REAL, regret REAL,
    importance TEXT, pareto TEXT, libraries TEXT
);

-- These two let a resume start without reading every row.
CREATE INDEX failed_outcomes ON outcomes (position) WHERE status != 'ok';
CREATE INDEX outcomes_by_numerics ON outcomes (numerics);

CREATE TABLE fold_outcomes (
    outcome INTEGER NOT NULL REFERENCES outcomes ON DELETE CASCADE,
    fold    INTEGER NOT NULL,
    params TEXT, converged INTEGER, n_train INTEGER, n_test INTEGER,
    tp INTEGER, fp INTEGER, fn INTEGER, tn INTEGER, confusion TEXT,
    accuracy REAL, balanced_accuracy REAL, precision REAL, recall REAL, f1 REAL, macro_f1 REAL,
    kappa REAL, mcc REAL, label_auc REAL, label_rmse REAL, label_mse REAL, label_log_loss REAL,
    roc_auc REAL, pr_auc REAL, log_loss REAL, brier REAL,
    PRIMARY KEY (outcome, fold)
);

CREATE VIEW results AS
SELECT task, dataset, source, alpha, unbal, noise, points, dimensions, classes,
       covariance_columns, clusters, label_noise, irrelevant, tail_df,
       repetition, model, seed, protocol,
       status, error, params, converged, worker, numerics,
       overlap, r_value, n_train, n_test, tp, fp, fn, tn, confusion,
       accuracy, balanced_accuracy, precision, recall, f1, macro_f1,
       kappa, mcc, label_auc, label_rmse, label_mse, label_log_loss,
       roc_auc, pr_auc, log_loss, brier, train_s, test_s, total_s, cpu_s,
       bayes_error, balanced_bayes_error, regret, importance, pareto, libraries
FROM outcomes
WHERE position IS NOT NULL;

CREATE VIEW folds AS
SELECT o.task, o.dataset, o.source, o.repetition, o.model, f.fold,
       f.params, f.converged, f.n_train, f.n_test, f.tp, f.fp, f.fn, f.tn, f.confusion,
       f.accuracy, f.balanced_accuracy, f.precision, f.recall, f.f1, f.macro_f1,
       f.kappa, f.mcc, f.label_auc, f.label_rmse, f.label_mse, f.label_log_loss,
       f.roc_auc, f.pr_auc, f.log_loss, f.brier
FROM outcomes AS o JOIN fold_outcomes AS f ON f.outcome = o.id
WHERE o.position IS NOT NULL;

CREATE VIEW curves AS
SELECT task, dataset, source, repetition, model, curves
FROM outcomes
WHERE position IS NOT NULL AND curves IS NOT NULL;
