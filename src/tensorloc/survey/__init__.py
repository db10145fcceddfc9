"""Scans at known places: the type, its readers, cleaning and the simulator."""
