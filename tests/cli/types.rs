//! Types and unknowns, as Terraform has them.
