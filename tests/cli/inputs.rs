//! The values that Coder gives Terraform, and the starts that a user can ask for.
