"""The linear or logistic model as a project's own network, and its weights in the data's own units."""
