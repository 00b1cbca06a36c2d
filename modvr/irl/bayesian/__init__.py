"""Bayesian IRL, the paper's baseline."""
