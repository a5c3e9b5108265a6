#!/usr/bin/env bash
# Writes the databases beside it, and their digests once finished: make.sh BAKEOFF PYTHON
# Between them they hold each kind of thing that format 2 added.
source "$(dirname "$0")/../store.sh"

# Rows FIRST to LAST, with a weight, a date and free text.
customers() {
    awk -v first="$1" -v last="$2" 'BEGIN {
        print "age,plan,joined,remark,spend,left"
        for (i = first; i <= last; i++) {
            age = 20 + (i * 37) % 41; left = age + i % 7 > 46
            printf "%d,%s,2024-%02d-%02d,the service was %s on visit %d,%d,%s\n", age, i % 3 ? "basic" : "gold",
                1 + i % 12, 1 + i % 28, left && i % 4 ? "slow" : "fine", i, 1 + i % 5, left ? "yes" : "no"
        }
    }'
}
customers 1 48 >churn.csv
customers 49 64 >later.csv
cat >own.py <<'PY'
from sklearn.naive_bayes import GaussianNB

def Gaussian():
    return GaussianNB()

def hits(y_true, y_pred):
    return float((y_true == y_pred).sum())
PY

cat >steps.toml <<TOML
repetitions = 2
models = ["hgb", "mlp", "extra_trees", "lda", "qda_tuned", "logistic[resample=smote,calibrate=isotonic]"]
keep.predictions = true
sweep = [{ points = 80, unbal = 0.3, noise = 10 }]
TOML
cat >decided.toml <<TOML
repetitions = 40
models = ["nb", "majority"]
stop.until = "decided"
sweep = [{ points = 100, noise = 0 }]
TOML
cat >columns.toml <<TOML
repetitions = 2
models = ["logistic[dates=calendar,text=hash]", "nb", "ensemble", "majority"]
evaluation = { protocol = "kfold", folds = 3, stratify = true }
cost.yes = 4
data = [{ path = "churn.csv", weight = "spend" }]
TOML
cat >test-file.toml <<TOML
models = ["tree", "svm_rbf"]
data = [{ path = "churn.csv", test = "later.csv", drop = ["remark"] }]
TOML
cat >python.toml <<TOML
models = ["own", "nb"]
model.own.python = "own.py:Gaussian"
measure.hits = { python = "own.py:hits", better = "higher" }
data = [{ path = "churn.csv", drop = ["remark"] }]
TOML

store_unfinished steps
store_finished decided
store_unfinished columns
store_finished test-file
store_finished python
"$bakeoff" fit churn.csv --models nb,tree --drop remark --db search.db -o search.model
store search
