"""Filling the unsurveyed cells of a gridded radio map: TGAN, sparse coding alone, and the baselines."""
