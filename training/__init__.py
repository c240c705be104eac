"""The recipe for the packaged networks. See docs/model-card.md."""
