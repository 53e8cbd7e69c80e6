"""`bench robustness`: the experiments of Bang et al. 2021."""
