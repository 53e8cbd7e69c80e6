from infodemic.sources.files.formats import STANDARD_STREAM, standard_input  # noqa: F401
