"""From a request to a saved front, in this process or in the background."""
