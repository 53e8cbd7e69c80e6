"""How the weights that ship in the package are made. It is in the repository, and not in the wheel."""
