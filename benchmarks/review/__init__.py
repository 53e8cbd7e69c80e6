"""`bench review`: whether chosen labels teach more than random ones."""
