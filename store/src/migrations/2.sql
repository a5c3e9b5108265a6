-- JSON, by name: the measures of scores that have no column. A measure that is null is undefined;
-- one that is absent was not computed.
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

DROP VIEW results;
CREATE VIEW results AS
SELECT task, dataset, source, alpha, unbal, noise, points, dimensions, classes,
       covariance_columns, clusters, label_noise, irrelevant, tail_df,
       repetition, model, seed, protocol,
       status, error, params, converged, worker, numerics,
       overlap, r_value, n_train, n_test, tp, fp, fn, tn, confusion,
       accuracy, balanced_accuracy, precision, recall, f1, macro_f1,
       kappa, mcc, label_auc, label_rmse, label_mse, label_log_loss,
       roc_auc, pr_auc, log_loss, brier, train_s, test_s, total_s, cpu_s,
       bayes_error, balanced_bayes_error, regret, importance, pareto, libraries,
       overlap_s, bayes_s
FROM outcomes
WHERE position IS NOT NULL;
