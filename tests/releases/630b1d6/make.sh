#!/usr/bin/env bash
# Writes the databases beside it, and their digests once finished: make.sh BAKEOFF_630B1D6 PYTHON
source "$(dirname "$0")/../store.sh"

# Forty rows, of which the third has no label.
awk 'BEGIN {
    print "age,plan,left"
    for (i = 1; i <= 40; i++)
        print 20 + (i * 37) % 41 "," (i % 3 ? "basic" : "gold") "," (i == 3 ? "" : (i * 37) % 41 + i % 7 > 24 ? "yes" : "no")
}' >churn.csv
cat >own.py <<'PY'
from sklearn.naive_bayes import GaussianNB

def Stepper(steps):
    return GaussianNB(var_smoothing=steps / 1000)
PY

sweep='sweep = [{ name = "noise", points = 60, noise = [5, 20] }]'
cat >finished.toml <<TOML
repetitions = 2
models = ["knn", "nb_tuned", "svm_rbf", "rf", "gbdt", "tree", "perceptron", "bayes", "majority"]
$sweep
TOML
cat >half-done.toml <<TOML
repetitions = 2
models = ["nb", "svm_linear", "svm_poly"]
$sweep
TOML
cat >file.toml <<TOML
repetitions = 2
models = ["logistic", "svm_rbf", "majority"]
evaluation = { protocol = "kfold", folds = 3, stratify = true, importance = true }
data = [{ path = "churn.csv" }]
TOML
cat >own-mlp.toml <<TOML
repetitions = 2
models = ["mlp", "nb"]
model.mlp = { base = "logistic", C = 0.1 }
$sweep
TOML
cat >python.toml <<TOML
models = ["hgb", "nb"]
model.hgb = { python = "own.py:Stepper", steps = { each = [1, 2] } }
$sweep
TOML

store_finished finished
store_unfinished half-done
store_unfinished file
store_unfinished own-mlp
store_finished python
