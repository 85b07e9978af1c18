"""Mixed graphs as integer bit sets, and the questions asked of them."""
