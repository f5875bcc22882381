"""From alarms and the true KSS to metrics, baselines and a verdict."""
