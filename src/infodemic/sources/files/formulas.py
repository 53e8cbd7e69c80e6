from infodemic.sources.files.delimited import guard  # noqa: F401
