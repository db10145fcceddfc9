"""The demo: a simulated office, surveyed coarsely, from files to a picture and a report."""
