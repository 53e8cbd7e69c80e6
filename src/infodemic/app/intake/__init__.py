"""The page on which files are added, runs are started and results are downloaded."""
