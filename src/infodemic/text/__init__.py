"""Posts as text: cleaning, language, repeats and labels."""
