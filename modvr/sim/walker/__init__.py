"""The walker: a modular agent that intends a whole route, and follows it with a body that sways.

`course.py` is the lattice of routes, `terrain.py` what the modules pay on it, and `plans.py` how likely that
makes each route. `body.py` and `pace.py` turn a route into steps. `policy.py` walks by all this, and
`observed.py` infers a person's intended route from their steps. docs/walker.md has the equations.
"""
