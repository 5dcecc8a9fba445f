"""How good a model is: metrics, statistics, baselines, verdicts and subgroups."""
