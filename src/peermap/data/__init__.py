"""Reading and screening files, public data sets and the simulated market."""
