"""Label correction, prevalence, calibration and thresholds, as plain array functions."""
