"""Every command, Python verb and page, on small and large files."""
