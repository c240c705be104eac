"""The recipe of the learnt iris code."""
