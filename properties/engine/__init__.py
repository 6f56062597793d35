"""What the judges of metrics, procedures and audited files have in common."""
