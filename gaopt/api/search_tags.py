"""What a search estimator tells scikit-learn about itself and the input that it takes."""

from copy import deepcopy

from sklearn.utils import Tags, get_tags

from gaopt.models.heads.head import Estimator


def search_tags(tags: Tags, given: object, first: Estimator) -> Tags:
    """Fill in `tags` from the `first` learner. `given` is the search's `estimator` parameter."""
    inner = deepcopy(get_tags(first))
    tags.estimator_type = inner.estimator_type
    tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
    if tags.classifier_tags:
        tags.classifier_tags.multi_label = False
    tags.target_tags.required = True
    # A name comes with an encoding that fills holes, and a pipeline may have its own.
    is_bare = hasattr(given, "fit") and not hasattr(given, "steps")
    tags.input_tags.sparse = inner.input_tags.sparse
    tags.input_tags.allow_nan = inner.input_tags.allow_nan or not is_bare
    tags.input_tags.string, tags.input_tags.pairwise = True, inner.input_tags.pairwise
    return tags
