//! Limits on evaluation.

/// Instances of resources, modules and dynamic blocks in one build.
pub const INSTANCES: usize = 200_000;
/// The size of one value: the bytes of its text, and `ELEMENT_SIZE` for each element.
pub const VALUE_SIZE: usize = 32 << 20;
pub const ELEMENT_SIZE: usize = 64;
/// Levels of collections inside one value.
pub const VALUE_DEPTH: usize = 128;
/// The parts of a type that an unknown, a null or an empty collection keeps. A larger type is not
/// known.
pub const TYPE_PARTS: usize = 256;
/// Expressions that wait for one another at the same time, as in a chain of locals.
pub const EVALUATION_DEPTH: usize = 5_000;
/// Evaluation steps in one build. `eval/budget.rs` says what a step is.
pub const STEPS: usize = 3_000_000;
/// Evaluation steps for one `source` or `version` that is not written as plain text.
pub const CONSTANT_STEPS: usize = 20_000;
/// The steps that a faulty selector counts as: a finding costs far more to word and to show than to
/// find.
pub const FINDING_STEPS: usize = 60;
/// Entries that one `fileset` call may look at.
pub const FILESET_ENTRIES: usize = 100_000;
/// The bytes of a path that a function reads. No system opens a longer one.
pub const PATH_LENGTH: usize = 4_096;
/// The size of a regular expression, in characters and classes, with counted repeats written out.
pub const PATTERN_SIZE: usize = 10_000;
/// The groups of a regular expression that capture text.
pub const PATTERN_GROUPS: usize = 32;
