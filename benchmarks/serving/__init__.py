"""`bench serving`: the service under load, beside batch scoring."""
