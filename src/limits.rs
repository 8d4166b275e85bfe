//! Every limit on input, in one place. `docs/limits.md` describes them.

/// Bytes in one file. Coder caps a whole template at 1 MiB.
pub const FILE_BYTES: usize = 8 << 20;
/// Names, values and brackets in one file. The parser's tree takes some 400 bytes for each.
pub const TOKENS: usize = 1_000_000;
/// Levels of brackets, blocks and directives in a file. The HCL parser stops here too.
pub const NESTING: usize = 64;
/// Module calls on the way from a template to its deepest module.
pub const MODULE_DEPTH: usize = 32;
/// Module calls in a template, counting a shared module's calls once for each caller.
pub const MODULE_CALLS: usize = 10_000;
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
/// The steps that a faulty selector counts as: a finding costs far more to word and to show than to find.
pub const FINDING_STEPS: usize = 60;
/// Entries that one `fileset` call may look at.
pub const FILESET_ENTRIES: usize = 100_000;
/// Dependencies in one `graph` or `why`. Coder itself allows 100,000.
pub const GRAPH_EDGES: usize = 250_000;
/// Starts in which one rule, or one knot of rules, is tried before we settle for pairs of values.
pub const STARTS: usize = 4_096;
/// Evaluation steps in all starts of a template other than the default one.
pub const EXPLORATION_STEPS: usize = 4_000_000;
/// Bytes of one script that are searched for sync calls.
pub const SCRIPT_BYTES: usize = 1 << 20;
/// Levels of shell syntax and of shell functions. Each `&&` or `||` in a row is a level.
pub const SHELL_NESTING: usize = 256;
/// Steps of parsing and following one script, and all scripts of a template. A word takes about five.
pub const SHELL_STEPS: usize = 400_000;
pub const TEMPLATE_SHELL_STEPS: usize = 1_000_000;
/// Times that the sync calls of one start name a unit.
pub const SYNC_NAMES: usize = 20_000;
/// Sync calls in one start whose own unit is not wholly known.
pub const SYNC_VAGUE_NAMES: usize = 500;
/// Starts in which sync units are checked.
pub const SYNC_STARTS: usize = 256;
/// Bytes in one message to the language server.
pub const MESSAGE_BYTES: usize = 64 << 20;
