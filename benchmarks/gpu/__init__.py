"""The check of a GPU: every method trains, the CPU agrees with it, and it is as fast as the usual tools."""
