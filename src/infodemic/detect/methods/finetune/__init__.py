"""The methods that fine-tune an encoder. They share the loop in `training`."""
