"""The thesis's clustering as a Python user would write it, with pandas and scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN


def cluster(rows: pd.DataFrame) -> DBSCAN:
    radius = 31 / (2 * np.pi)
    angle = rows["date"].dt.day.to_numpy() / radius
    height = np.log(np.abs(rows["amount"].to_numpy())) / np.log(1.01)
    return DBSCAN(eps=2, min_samples=8).fit(np.column_stack([height, radius * np.cos(angle), radius * np.sin(angle)]))
