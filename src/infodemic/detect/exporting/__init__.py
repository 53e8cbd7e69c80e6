"""Making faster detectors that imitate a finished one, and measuring how well they do."""
