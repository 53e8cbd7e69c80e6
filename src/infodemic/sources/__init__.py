"""Users' files in and out: formats, headers, columns and labels."""
