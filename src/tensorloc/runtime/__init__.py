"""Model file and scan in, fix out. Needs NumPy alone, and nothing else from the package."""
