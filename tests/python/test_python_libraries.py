"""Real libraries as users' own models: they must score what they do outside bakeoff."""

import json
import os
import subprocess
from pathlib import Path

import catboost
import imblearn.ensemble
import lightgbm
import pytest
import sklearn.neural_network
import sklearn.svm
import xgboost
from launch import until
from own_models import RUN, SWEEP, own, results, run, train_and_test, write
from sklearn import metrics

MODELS = """
import multiprocessing, os
import joblib
from sklearn import base, ensemble, model_selection, pipeline, preprocessing, svm, tree

def pairs():
    return svm.SVC(decision_function_shape="ovo")

def piped_pairs():
    return pipeline.make_pipeline("passthrough", pairs())

def searched_pairs():
    return model_selection.GridSearchCV(pairs(), {"C": [1]})

class Stump(base.ClassifierMixin, base.BaseEstimator):
    def fit(self, X, y):
        self.tree_ = tree.DecisionTreeClassifier(max_depth=1).fit(X, y)
        self.classes_, self.pid_ = self.tree_.classes_, os.getpid()
        return self
    def predict(self, X):
        return self.tree_.predict(X)

class InJoblib(Stump):
    def fit(self, X, y):
        [self.tree_] = joblib.Parallel(n_jobs=2)([joblib.delayed(Stump().fit)(X, y)])
        assert self.tree_.pid_ != os.getpid()

class InSpawn(Stump):
    def fit(self, X, y):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            self.tree_ = pool.apply_async(Stump().fit, (X, y)).get(60)

def spied_catboost(**params):
    import catboost

    class Spied(catboost.CatBoostClassifier):
        def predict_proba(self, X, thread_count=-1):
            assert (thread_count, self.get_params()["thread_count"]) == (1, 1)
            return super().predict_proba(X, thread_count=thread_count)

    return Spied(iterations=5, **params)

def piped_catboost():
    return pipeline.make_pipeline(preprocessing.StandardScaler(), spied_catboost())

def smote():
    from imblearn import over_sampling, pipeline
    return pipeline.make_pipeline(over_sampling.SMOTE(), tree.DecisionTreeClassifier())
"""
FEATURES = ["x1", "x2"]
# As in a container, even root cannot write in the folder $0, which becomes the working one.
READ_ONLY = ["unshare", "-m", "sh", "-c", 'mount -o bind,ro "$0" "$0" && cd "$0" && exec "$@"']


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.py").write_text(MODELS)


def assert_scores_as(row, model):
    train, test = train_and_test(row)
    model.fit(train[FEATURES].to_numpy(), train.label)
    x = test[FEATURES].to_numpy()
    confusion = metrics.confusion_matrix(test.label, model.predict(x))
    assert json.loads(row.confusion) == confusion.tolist()
    log_loss = metrics.log_loss(test.label, model.predict_proba(x))
    assert row.log_loss == pytest.approx(log_loss, rel=1e-5)


def test_lightgbm_scores_what_it_does_outside_bakeoff():
    row = run({"lgbm": "python = 'lightgbm.LGBMClassifier'\nn_estimators = 20"}).loc["lgbm"]
    assert_scores_as(row, lightgbm.LGBMClassifier(n_estimators=20, n_jobs=1))
    libraries = json.loads(row.libraries)
    assert libraries["lightgbm"] == lightgbm.__version__
    assert libraries["sklearn"] == sklearn.__version__


def test_catboost_xgboost_and_imbalanced_learn_do_so_in_a_read_only_folder(tmp_path):
    forest = "python = 'imblearn.ensemble.BalancedRandomForestClassifier'"
    models = {
        "cat": "python = 'catboost.CatBoostClassifier'\niterations = 20\nrandom_seed = 3",
        "xgb": "python = 'xgboost.XGBClassifier'\nn_estimators = 20\nsubsample = 0.5\nseed = 3",
        "forest": f"{forest}\nn_estimators = 20\nrandom_state = 3",
        **own("spied_catboost", "piped_catboost", "smote"),
    }
    write(models, data=f"{SWEEP}classes = 3\n")
    locked = tmp_path / "locked"
    locked.mkdir()
    assert subprocess.run([*READ_ONLY, locked, "touch", "file"], check=False).returncode == 1
    command = [*RUN[:2], tmp_path / "c.toml", *RUN[3:], "--db", tmp_path / "c.db"]
    environment = os.environ | {"TMPDIR": str(locked)}
    subprocess.run([*READ_ONLY, locked, *command], env=environment, check=True, timeout=600)

    rows = results()
    assert list(rows.status) == ["ok"] * len(models)
    cat = catboost.CatBoostClassifier(iterations=20, random_seed=3, thread_count=1)
    assert_scores_as(rows.loc["cat"], cat)
    xgb = xgboost.XGBClassifier(n_estimators=20, subsample=0.5, random_state=3, n_jobs=1)
    assert_scores_as(rows.loc["xgb"], xgb)
    forest = imblearn.ensemble.BalancedRandomForestClassifier(n_estimators=20, random_state=3)
    assert_scores_as(rows.loc["forest"], forest)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_layers_are_searched_as_lists_and_class_weights_given_as_a_table():
    network = "python = 'sklearn.neural_network.MLPClassifier'\nrandom_state = 0\nmax_iter = 20"
    logistic = "python = 'sklearn.linear_model.LogisticRegression'"
    rows = run(
        {
            "network": f"{network}\nhidden_layer_sizes = [[8], [8, 4]]\nsearch.method = 'grid'",
            "weighted": f"{logistic}\nclass_weight = {{ value = {{ 0 = 1, 1 = 5 }} }}",
        }
    )
    layers = json.loads(json.loads(rows.params["network"])["hidden_layer_sizes"])
    assert layers in ([8], [8, 4])
    network = sklearn.neural_network.MLPClassifier(layers, random_state=0, max_iter=20)
    assert_scores_as(rows.loc["network"], network)
    weighted = sklearn.linear_model.LogisticRegression(class_weight={0: 1, 1: 5})
    assert_scores_as(rows.loc["weighted"], weighted)


@pytest.mark.parametrize("classes", [3, 4])
def test_an_svc_that_scores_pairs_of_classes_gets_the_auc_of_its_classes(classes):
    direct = "python = 'sklearn.svm.SVC'\ndecision_function_shape = 'ovo'"
    models = {"direct": direct, **own("piped_pairs", "searched_pairs")}
    rows = run(models, data=f"{SWEEP}classes = {classes}\n")
    train, test = train_and_test(rows.loc["direct"])
    scores = sklearn.svm.SVC().fit(train[FEATURES], train.label).decision_function(test[FEATURES])
    each = [metrics.roc_auc_score(test.label == c, scores[:, c]) for c in range(classes)]
    assert list(rows.roc_auc) == pytest.approx([sum(each) / classes] * 3)


def test_a_class_from_the_file_reaches_other_interpreters_and_leaves_no_copy(tmp_path, monkeypatch):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    rows = run(own("Stump", "InJoblib", "InSpawn"))
    assert rows.confusion["InJoblib"] == rows.confusion["InSpawn"] == rows.confusion["Stump"]
    until(lambda: not list(temporary.glob("bakeoff-*")))
