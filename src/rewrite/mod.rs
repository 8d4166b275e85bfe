//! The edits that write a rule into a module. Knows nothing of why the rule is wanted.
