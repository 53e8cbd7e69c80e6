"""Posts' pictures: finding their files, reading their words, and tying their copies together."""
