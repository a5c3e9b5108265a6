"""The peers, each set as near to the definition of bakeoff's model as it allows."""

from typing import Any

import biosphere
import numpy as np
from harness import MakeModel
from lightgbm import LGBMClassifier
from scipy.stats import loguniform, uniform
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRFClassifier

TREES = 150
SVM_C = loguniform(1e-2, 10)


def tuned(model: Any, **space: Any) -> RandomizedSearchCV:
    return RandomizedSearchCV(model, space, n_iter=25, cv=5)


SCIKIT_LEARN: dict[str, MakeModel] = {
    "knn": lambda: KNeighborsClassifier(7, metric="manhattan", weights="distance"),
    "nb": GaussianNB,
    "rf": lambda: RandomForestClassifier(TREES, random_state=0),
    "gbdt": lambda: GradientBoostingClassifier(subsample=0.5, random_state=0),
    "svm_linear": lambda: SVC(kernel="linear"),
    "svm_rbf": SVC,
    "svm_poly": lambda: SVC(kernel="poly"),
    "nb_tuned": lambda: tuned(GaussianNB(), var_smoothing=loguniform(1e-9, 1)),
    "svm_rbf_tuned": lambda: tuned(SVC(), C=SVM_C, gamma=loguniform(1e-9, 1e3)),
    "svm_poly_tuned": lambda: tuned(
        SVC(kernel="poly"), C=SVM_C, gamma=loguniform(1e-14, 1e-3), degree=[2, 3, 4]
    ),
    "gbdt_tuned": lambda: tuned(
        GradientBoostingClassifier(random_state=0),
        learning_rate=uniform(0.01, 1),
        n_estimators=[50, 100, 150, 200, 250],
        subsample=uniform(0.2, 0.79),
        max_depth=[3, 6, 12, 24, 48],
        max_features=[None, "sqrt"],
    ),
}


def lightgbm(**settings: Any) -> LGBMClassifier:
    return LGBMClassifier(min_child_samples=1, subsample_freq=1, n_jobs=1, verbose=-1, **settings)


def lightgbm_boosting() -> LGBMClassifier:
    return lightgbm(max_depth=3, num_leaves=8, subsample=0.5)


def lightgbm_forest(dimensions: int) -> LGBMClassifier:
    # It cannot bootstrap, so it draws as many distinct rows as a bootstrap holds. It sets memory
    # aside for every leaf that it may grow, so their number has to be finite.
    return lightgbm(
        boosting_type="rf",
        n_estimators=TREES,
        num_leaves=4096,
        subsample=0.632,
        feature_fraction_bynode=int(dimensions**0.5) / dimensions,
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


def xgboost_forest(dimensions: int) -> XGBRFClassifier:
    return XGBRFClassifier(
        n_estimators=TREES,
        max_depth=0,
        subsample=0.632,
        colsample_bynode=int(dimensions**0.5) / dimensions,
        min_child_weight=0,
        n_jobs=1,
    )


class Biosphere:
    """biosphere's forest regresses, which on labels of 0 and 1 picks the same cuts as Gini."""

    def __init__(self) -> None:
        self.forest = biosphere.RandomForest(TREES, max_depth=None, max_features="sqrt", n_jobs=1)

    def fit(self, x: np.ndarray, y: np.ndarray) -> None:
        self.forest.fit(x, y.astype(float))

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.forest.predict(x) > 0.5)
