"""The modular model run backwards: the likelihood, fits and training sets."""
