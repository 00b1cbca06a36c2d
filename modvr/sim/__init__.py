"""The modular model run forwards: modules, the Q function and the agent."""
