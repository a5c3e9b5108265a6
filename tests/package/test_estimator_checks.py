"""scikit-learn's own checks."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import bakeoff


@pytest.mark.filterwarnings("ignore::bakeoff.BakeoffWarning")
def test_the_classifier_passes_the_estimator_checks():
    check_estimator(bakeoff.Classifier(models=["lda"], repetitions=1))
