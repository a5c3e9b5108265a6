#!/usr/bin/env bash
# Writes the databases beside it, and their digests once finished: make.sh BAKEOFF_630B1D6 PYTHON
set -euo pipefail
bakeoff=$(realpath "$1") python=$2 out=$(realpath "$(dirname "$0")")
cd "$(mktemp -d)"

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

: >"$out/digests.txt"
for name in finished half-done file own-mlp python; do
    if [[ $name =~ half-done|own-mlp|file ]]; then
        # One repetition is run, and a coordinator with no worker then takes up the whole campaign.
        sed 's/repetitions = 2/repetitions = 1/' $name.toml >first.toml
        "$bakeoff" run first.toml --db $name.db
        mkfifo log
        "$bakeoff" coordinator $name.toml --listen 127.0.0.1:0 2>log &
        { grep -q 'listening on' && kill -INT $! && cat; } <log
        wait $! || true
        rm log
    else
        "$bakeoff" run $name.toml --python "$python"
    fi
    # The workers' table names the machine.
    "$python" -c "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript('''
        UPDATE workers SET name = 'worker-' || rowid, host = 'host'; UPDATE outcomes SET worker = 'worker-1'; VACUUM''')" $name.db
    cp $name.db "$out"
    digest() { "$bakeoff" status $name.db | sed -n 's/^digest *//p'; }
    stored=$(digest)
    "$bakeoff" run $name.db
    echo "$name $stored $(digest)" >>"$out/digests.txt"
done
