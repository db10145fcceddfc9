"""The network that scores a scan against map cells: its training, calibration and compression."""
