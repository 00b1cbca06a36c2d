"""Results as charts: what each shows, as plain data. `plots/charts.py` draws them all."""
