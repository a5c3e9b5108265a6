"""The peers, each set as near to the definition of bakeoff's model as it allows."""

from functools import partial
from typing import Any

import biosphere
import faiss
import numpy as np
import sklearnex.ensemble
import sklearnex.neighbors
import sklearnex.svm
from catboost import CatBoostClassifier
from harness import MakeModel, Settings
from lightgbm import LGBMClassifier
from scipy.stats import loguniform, uniform
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

TREES = 150
EPOCHS = 16
NEIGHBOURS = 7

NB_SPACE = {"var_smoothing": loguniform(1e-9, 1)}
RBF_SPACE = {"C": loguniform(1e-2, 10), "gamma": loguniform(1e-9, 1e3)}
POLY_SPACE = {"C": loguniform(1e-2, 10), "gamma": loguniform(1e-14, 1e-3), "degree": [2, 3, 4]}
GBDT_SPACE = {
    "learning_rate": uniform(0.01, 1),
    "n_estimators": [50, 100, 150, 200, 250],
    "subsample": uniform(0.2, 0.79),
    "max_depth": [3, 6, 12, 24, 48],
    "max_features": [None, "sqrt"],
}
EXTRA_TREES_SPACE = {
    "max_features": ["sqrt", 0.5, 0.75, 1.0],
    "min_samples_split": [2, 4, 8, 16, 32],
}


def tuned(make: MakeModel, space: Settings) -> RandomizedSearchCV:
    return RandomizedSearchCV(make(), space, n_iter=25, cv=5)


def scaled(make: MakeModel) -> Any:
    return make_pipeline(StandardScaler(), make())


SCIKIT_LEARN: dict[str, MakeModel] = {
    "knn": lambda: KNeighborsClassifier(NEIGHBOURS, metric="manhattan", weights="distance"),
    "nb": GaussianNB,
    "rf": lambda: RandomForestClassifier(TREES, random_state=0),
    "gbdt": lambda: GradientBoostingClassifier(subsample=0.5, random_state=0),
    "svm_linear": lambda: SVC(kernel="linear"),
    "svm_rbf": SVC,
    "svm_poly": lambda: SVC(kernel="poly"),
    "nb_tuned": partial(tuned, GaussianNB, NB_SPACE),
    "svm_rbf_tuned": partial(tuned, SVC, RBF_SPACE),
    "svm_poly_tuned": partial(tuned, partial(SVC, kernel="poly"), POLY_SPACE),
    "gbdt_tuned": partial(tuned, partial(GradientBoostingClassifier, random_state=0), GBDT_SPACE),
}


def lightgbm_boosting() -> LGBMClassifier:
    return LGBMClassifier(
        max_depth=3,
        num_leaves=8,
        min_child_samples=1,
        subsample=0.5,
        subsample_freq=1,
        n_jobs=1,
        verbose=-1,
    )


def lightgbm_leaf_wise(trees: int = 100, leaves: int = 31, threads: int = 1) -> LGBMClassifier:
    return LGBMClassifier(n_estimators=trees, num_leaves=leaves, n_jobs=threads, verbose=-1)


def xgboost_leaf_wise(trees: int = 100, leaves: int = 31, threads: int = 1) -> XGBClassifier:
    return XGBClassifier(
        n_estimators=trees,
        learning_rate=0.1,
        grow_policy="lossguide",
        max_leaves=leaves,
        max_depth=0,
        max_bin=255,
        n_jobs=threads,
    )


def catboost_symmetric() -> CatBoostClassifier:
    """Its own kind of tree, which is also its fastest, with 32 leaves."""
    return CatBoostClassifier(
        iterations=100,
        learning_rate=0.1,
        depth=5,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )


def xgboost_boosting(tree_method: str) -> XGBClassifier:
    return XGBClassifier(
        tree_method=tree_method,
        n_estimators=100,
        max_depth=3,
        learning_rate=0.1,
        subsample=0.5,
        reg_lambda=0,
        min_child_weight=0,
        n_jobs=1,
    )


def intelex_forest() -> Any:
    return sklearnex.ensemble.RandomForestClassifier(TREES, random_state=0, n_jobs=1)


def intelex_extra_trees() -> Any:
    return sklearnex.ensemble.ExtraTreesClassifier(100, random_state=0, n_jobs=1)


def intelex_neighbours(metric: str) -> Any:
    return sklearnex.neighbors.KNeighborsClassifier(
        NEIGHBOURS, metric=metric, weights="distance", algorithm="brute", n_jobs=1
    )


def logistic(tolerance: float) -> Any:
    return scaled(partial(LogisticRegression, tol=tolerance, max_iter=1000))


def network() -> Any:
    return scaled(
        partial(
            MLPClassifier,
            (64, 64, 64),
            batch_size=256,
            learning_rate_init=0.01,
            max_iter=EPOCHS,
            n_iter_no_change=EPOCHS,
        )
    )


class Biosphere:
    """biosphere's forest regresses, which on labels of 0 and 1 picks the same cuts as Gini."""

    def __init__(self) -> None:
        self.forest = biosphere.RandomForest(TREES, max_depth=None, max_features="sqrt", n_jobs=1)

    def fit(self, x: np.ndarray, y: np.ndarray) -> None:
        self.forest.fit(x, y.astype(float))

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.forest.predict(x) > 0.5)


class Faiss(ClassifierMixin, BaseEstimator):
    """An exact search in 32-bit floats, and then `knn`'s vote."""

    def __init__(self, metric: str) -> None:
        self.metric = metric

    def fit(self, x: np.ndarray, y: np.ndarray) -> "Faiss":
        metric = {"euclidean": faiss.METRIC_L2, "manhattan": faiss.METRIC_L1}[self.metric]
        self.index_, self.labels_ = faiss.IndexFlat(x.shape[1], metric), y
        self.index_.add(x.astype(np.float32))
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        distances, rows = self.index_.search(x.astype(np.float32), NEIGHBOURS)
        distances = np.sqrt(distances) if self.metric == "euclidean" else distances
        votes = np.zeros((len(x), self.labels_.max() + 1))
        voters = np.arange(len(x))[:, None], self.labels_[rows]
        np.add.at(votes, voters, 1 / distances.clip(1e-12))
        return np.asarray(votes.argmax(axis=1))


class LightGbmSearched(ClassifierMixin, BaseEstimator):
    """LightGBM under `gbdt`'s parameters, of which two depend on the table's shape."""

    def __init__(
        self,
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 0.5,
        max_depth: int = 3,
        max_features: str | None = None,
    ) -> None:
        self.learning_rate, self.n_estimators = learning_rate, n_estimators
        self.subsample, self.max_depth, self.max_features = subsample, max_depth, max_features

    def fit(self, x: np.ndarray, y: np.ndarray) -> "LightGbmSearched":
        (rows, columns), settings = x.shape, self.get_params()
        drawn = int(columns**0.5) if settings.pop("max_features") else columns
        self.model_ = lightgbm_boosting().set_params(
            # It sets memory aside for every leaf that it may grow.
            num_leaves=min(2**self.max_depth, rows),
            feature_fraction_bynode=drawn / columns,
            **settings,
        )
        self.classes_ = self.model_.fit(x, y).classes_
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.model_.predict(x))


def searches(space: Settings, **peers: MakeModel) -> dict[str, MakeModel]:
    """Each is scaled once, which spares it the five scalings of bakeoff's folds."""
    return {
        name.replace("_", "-"): partial(scaled, partial(tuned, make, space))
        for name, make in peers.items()
    }


SEARCHES = {
    "nb_tuned": searches(NB_SPACE, scikit_learn=GaussianNB),
    "lda_tuned": searches(
        {"shrinkage": uniform(0, 1)}, scikit_learn=partial(LinearDiscriminantAnalysis, "lsqr")
    ),
    "svm_rbf_tuned": searches(
        RBF_SPACE, scikit_learn=SVC, intelex=partial(sklearnex.svm.SVC, n_jobs=1)
    ),
    "svm_poly_tuned": searches(
        POLY_SPACE,
        scikit_learn=partial(SVC, kernel="poly"),
        intelex=partial(sklearnex.svm.SVC, kernel="poly", n_jobs=1),
    ),
    "extra_trees_tuned": searches(EXTRA_TREES_SPACE, intelex=intelex_extra_trees),
    "gbdt_tuned": searches(GBDT_SPACE, LightGBM=LightGbmSearched),
}
