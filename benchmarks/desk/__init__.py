"""`bench desk`: how quickly the pages answer in a large workspace."""
