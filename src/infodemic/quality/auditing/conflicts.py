from infodemic.quality.auditing.labels import conflicts as check  # noqa: F401
