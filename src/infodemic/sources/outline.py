from infodemic.sources.streams import outline_of  # noqa: F401
