"""One reader for each place that rows come from."""
