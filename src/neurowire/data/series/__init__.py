"""Series in time: how far apart their values are, their seasons, and forecasting one step after another."""
