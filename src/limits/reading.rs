//! Limits on reading files.

/// Bytes in one file. Coder caps a whole template at 1 MiB.
pub const FILE_BYTES: usize = 8 << 20;
/// Names, values and brackets in one file. In a long list, hcl-rs takes some 400 bytes for each.
pub const TOKENS: usize = 1_000_000;
/// Levels of brackets, blocks and directives in a file. The HCL parser stops here too.
pub const NESTING: usize = 64;
/// Symbolic links that one path may pass through in a snapshot. Linux stops here too.
pub const LINKS: usize = 40;
/// Patterns in `exclude` or in one of git's ignore files, and their bytes. Such a file with more is
/// passed over.
pub const PATTERNS: usize = 10_000;
pub const PATTERN_BYTES: usize = 256 << 10;
/// Levels of one expression's tree, through its strings and objects. Walking it recurses this deep.
pub const EXPRESSION_HEIGHT: usize = 256;
/// Broken top-level blocks that are reported in one file. The rest of the file is then not read.
pub const BROKEN_BLOCKS: usize = 50;
/// Bytes that the scanner may read again after strings, heredocs and comments that have no end.
/// Then the next such one takes the rest of the file.
pub const RESCAN_BYTES: usize = 32 << 20;
/// Unknown inputs that are reported for one module call.
pub const UNKNOWN_INPUTS: usize = 20;
