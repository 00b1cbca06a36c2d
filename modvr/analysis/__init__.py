"""Measures of people and agents."""
