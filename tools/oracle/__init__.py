"""Judges orderlint against real Terraform. See docs/oracle.md."""
