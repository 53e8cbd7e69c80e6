"""The few types that everything else speaks."""
