"""What the panels share: the open collection, the editor and the threads. Nothing here draws."""
