//! What Terraform reads in a module, and what it refuses there.
