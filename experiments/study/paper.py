"""Daelemans and Hoste's (2002) accuracies with defaults, grid search and forward selection."""

TABLE_1 = {
    "wsd-line": {"timbl": (20.19, 27.31, 38.59), "ripper": (21.77, 22.58, 33.87)},
    "wsd-little": {"timbl": (62.81, 76.55, 80.50), "ripper": (73.17, 74.63, 79.02)},
    "wsd-make": {"timbl": (42.17, 54.13, 58.25), "ripper": (46.94, 49.47, 53.19)},
    "wsd-then": {"timbl": (68.47, 73.70, 77.89), "ripper": (67.43, 69.31, 72.65)},
    "wsd-time": {"timbl": (56.39, 62.28, 64.83), "ripper": (47.94, 58.74, 62.28)},
    "diminutive": {"timbl": (96.02, 97.82, 97.87), "ripper": (96.25, 97.34, 97.57)},
    "tag-unknown": {"timbl": (76.30, 82.22, 82.22), "ripper": (76.09, 78.06, 78.06)},
    "tag-known": {"timbl": (93.02, 95.23, 96.46), "ripper": (93.11, 93.91, 94.45)},
}
TABLE_2 = {
    "tag-unknown": {"timbl": (76.56, 81.60, 81.60), "ripper": (76.18, 78.48, 78.48)},
    "tag-known": {"timbl": (92.54, 94.56, 95.46), "ripper": (93.02, 93.28, 93.20)},
}
