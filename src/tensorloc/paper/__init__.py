"""The experiments of the TGAN paper, rerun on any gridded map."""
