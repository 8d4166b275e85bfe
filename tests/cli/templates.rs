//! What Coder refuses in any template.
