"""One sequence in: problems, doubt and the chosen frame out."""
