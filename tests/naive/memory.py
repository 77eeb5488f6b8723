"""The memory-based learner, slow and obvious. It shares no code with `learners`."""

import math
from collections import Counter

EPSILON = 2.0**-52


def total(terms):
    """Add from left to right; the built-in sum compensates for rounding from Python 3.12 on."""
    result = 0.0
    for term in terms:
        result += term
    return result


def entropy(counts):
    n = sum(counts)
    return -total(x / n * math.log2(x / n) for x in counts if x)


def as_number(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


class NaiveMemory:
    """Takes lists of rows, with None for a missing value, and all of the classifier's params."""

    def __init__(self, rows, labels, params):
        self.rows, self.labels, self.params = rows, labels, params
        self.class_counts = Counter(labels)  # In order of first appearance.
        self.columns = list(zip(*rows, strict=True))
        features = range(len(self.columns))
        self.value_counts = [Counter(column) for column in self.columns]
        self.pair_counts = [Counter(zip(column, labels, strict=True)) for column in self.columns]
        self.numbers = [[float(v) for v in c if as_number(v) is not None] for c in self.columns]
        self.metrics = [self.metric_of(feature) for feature in features]
        weights = [self.weights_of(feature) for feature in features]
        multipliers = params["feature_weights"] or [1] * len(features)
        self.weights = [weights[f][params["weighting"]] * multipliers[f] for f in features]
        priority = self.weights
        if params["algorithm"] == "ib1":
            priority = [weights[f]["gain_ratio"] / len(self.value_counts[f]) for f in features]
        self.order = sorted(features, key=lambda feature: -priority[feature])

    def metric_of(self, feature):
        present = [value for value in self.columns[feature] if value is not None]
        metric = (self.params["feature_metrics"] or [None] * len(self.columns))[feature]
        if metric is None and not any(isinstance(value, str) for value in present):
            metric = "numeric"
        numbers = self.numbers[feature]
        if metric == "numeric" and (len(numbers) < len(present) or len(set(numbers)) < 2):
            metric = None
        return metric or self.params["metric"]

    def weights_of(self, feature):
        column = self.columns[feature]
        values = list(dict.fromkeys(column))
        if self.metrics[feature] == "numeric":
            ascending = sorted((value for value in values if value is not None), key=float)
            n_bins = self.params["n_bins"]
            size, n_longer = divmod(len(ascending), n_bins)
            bins = [b for b in range(n_bins) for _ in range(size + (b < n_longer))]
            bin_of = dict(zip(ascending, bins, strict=True)) | {None: n_bins}
            column = [bin_of[value] for value in column]
            values = sorted(set(column))
        pairs = Counter(zip(column, self.labels, strict=True))
        table = [[pairs[value, label] for label in self.class_counts] for value in values]
        n, class_counts = len(column), list(self.class_counts.values())
        gain = max(0, entropy(class_counts) - total(entropy(row) * sum(row) / n for row in table))
        split = entropy([sum(row) for row in table])
        chi_squared = 0.0
        for row in table:
            for count, class_count in zip(row, class_counts, strict=True):
                e = class_count * sum(row) / n
                chi_squared += (e - count) * (e - count) / e if count else e
        freedom = min(len(values), len(class_counts)) - 1
        return {
            "none": 1.0,
            "info_gain": gain,
            "gain_ratio": gain / split if split >= EPSILON else 0.0,
            "chi_squared": chi_squared,
            "shared_variance": chi_squared / (n * freedom) if freedom else 0.0,
        }

    def value_distance(self, feature, a, b):
        metric, counts = self.metrics[feature], self.value_counts[feature]
        if a == b:
            return 0.0
        if metric == "numeric":
            if as_number(a) is None or as_number(b) is None:
                return 1.0
            span = max(self.numbers[feature]) - min(self.numbers[feature])
            return abs((float(a) - float(b)) / span)
        if metric != "overlap" and len(counts) == 1:
            return 0.0
        if metric == "overlap" or min(counts[a], counts[b]) < self.params["min_value_count"]:
            return 1.0
        pairs = self.pair_counts[feature]
        shares = [(pairs[a, c] / counts[a], pairs[b, c] / counts[b]) for c in self.class_counts]
        if metric == "mvdm":
            return total(abs(p - q) for p, q in shares) / 2

        def term(p, q):
            if p == 0 or q == 0:
                return p
            return p * math.log2(p / q if metric == "jeffrey" else 2 * p / (p + q))

        return (total(term(p, q) for p, q in shares) + total(term(q, p) for p, q in shares)) / 2

    def groups(self, query, rows):
        """Return (distance, rows) for each distinct distance, nearest first."""

        def distance(row):
            return total(
                self.value_distance(f, query[f], self.rows[row][f]) * self.weights[f]
                for f in self.order
            )

        groups = []
        for d, row in sorted((distance(row), row) for row in rows):
            if not groups or d - groups[-1][0] >= EPSILON:
                groups.append((d, []))
            groups[-1][1].append(row)
        return groups

    def scores(self, groups, k, voting):
        scores = Counter()
        for place, (d, rows) in enumerate(groups[:k]):
            weight = 1.0
            if voting == "inverse_distance":
                weight = 1 / (d + EPSILON)
            elif voting == "exponential_decay":
                rate, power = self.params["decay_rate"], self.params["decay_power"]
                weight = math.exp(-rate * d**power) or EPSILON
            elif voting == "inverse_linear" and place > 0 and len(groups) >= k:
                weight = (groups[k - 1][0] - d) / (groups[k - 1][0] - groups[0][0])
            for label, count in Counter(self.labels[row] for row in rows).items():
                scores[label] += count * weight
        return scores

    def scan(self, scores):
        leader, *others = [label for label in self.class_counts if label in scores]
        top, is_tied = scores[leader], False
        for label in others:
            if scores[label] > top:
                leader, top, is_tied = label, scores[label], False
            elif top - scores[label] < EPSILON:
                is_tied = True
                if self.class_counts[label] > self.class_counts[leader]:
                    leader = label
        return leader, is_tied

    def decide(self, query):
        """Return the class, the scores behind it, and the groups that voted."""
        algorithm, k, voting = (self.params[name] for name in ("algorithm", "k", "voting"))
        path = [list(range(len(self.rows)))]
        for feature in self.order:
            matching = [row for row in path[-1] if self.rows[row][feature] == query[feature]]
            if not matching:
                break
            path.append(matching)
        n_matched, depth = len(path) - 1, self.params["tribl_depth"]
        is_exact = n_matched == len(query)
        node = [(0.0, path[-1])]
        node_scores = self.scores(node, 1, "majority")
        default, is_tied = self.scan(node_scores)
        if (
            algorithm == "igtree"
            or (algorithm == "tribl" and (n_matched < depth or depth >= len(query)))
            or (is_exact and (algorithm == "tribl2" or self.params["prefer_exact_match"]))
            or (is_exact and k == 1 and (algorithm != "ib1" or not is_tied))
        ):
            return default, node_scores, node

        groups = self.groups(query, path[{"ib1": 0, "tribl": depth, "tribl2": -1}[algorithm]])
        if is_exact and k == 1:
            groups[:1] = node
        for n_groups in (k, k + 1):
            scores = self.scores(groups, n_groups, voting)
            leader, is_tied = self.scan(scores)
            if not is_tied:
                return leader, scores, groups[:n_groups]
        scores = self.scores(groups, k, voting)
        return self.scan(scores)[0], scores, groups[:k]
