//! Limits on evaluation.

/// Instances of resources, modules and dynamic blocks in one start.
pub const INSTANCES: usize = 200_000;
/// The size of one value: the bytes of its text, and `ELEMENT_SIZE` for each element.
pub const VALUE_SIZE: usize = 32 << 20;
pub const ELEMENT_SIZE: usize = 64;
/// Levels of collections inside one value.
pub const VALUE_DEPTH: usize = 128;
/// Expressions that wait for one another at the same time, as in a chain of locals.
pub const EVALUATION_DEPTH: usize = 5_000;
/// Evaluation steps in one start. A step is an expression, or `ELEMENT_SIZE` of a value that is built or scanned.
pub const STEPS: usize = 3_000_000;
/// Evaluation steps for one `source` or `version` that is not written as plain text.
pub const CONSTANT_STEPS: usize = 20_000;
/// The steps that a faulty selector counts as: a finding costs far more to word and to show than to find.
pub const FINDING_STEPS: usize = 60;
/// Entries that one `fileset` call may look at.
pub const FILESET_ENTRIES: usize = 100_000;
