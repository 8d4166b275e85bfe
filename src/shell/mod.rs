//! Script text as commands. Knows nothing of Terraform or Coder.
