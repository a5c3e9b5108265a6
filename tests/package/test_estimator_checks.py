"""scikit-learn's own checks. They run on the newest version and on the oldest that we support."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import bakeoff


@pytest.mark.filterwarnings("ignore::bakeoff.BakeoffWarning")
def test_the_classifier_passes_the_estimator_checks():
    check_estimator(bakeoff.Classifier(models=["lda"], repetitions=1))
