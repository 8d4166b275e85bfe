"""Judges orderlint against real Terraform. See docs/development.md."""
