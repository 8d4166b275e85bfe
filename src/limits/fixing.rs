//! Limits on fixing.

/// Rounds of one `--fix`. One fix can uncover the next fault, as in `"coder_script.clnoe.id"`.
pub const FIX_ROUNDS: usize = 10;
/// Rounds in which a proof makes the fixes that the tried ones uncover.
pub const PROOF_ROUNDS: usize = 5;
/// The work of telling harmful fixes from harmless ones, for each template. A recheck costs its
/// evaluation steps, the bytes of its files, and `RECHECK_STEPS`.
pub const PROOF_STEPS: usize = 2_000_000;
pub const RECHECK_STEPS: usize = 10_000;
/// Fixes that write rules, in one template: those that a check offers, and those after which a run
/// of `--fix` begins no further round of them.
pub const REWRITES: usize = 500;
/// Findings in all checks of one template, after which `--fix` begins no further round of rules.
pub const REWRITE_FINDINGS: usize = 20_000;
/// The bytes of all edits that write rules in one check. Each holds the text of any script that it moves.
pub const REWRITE_BYTES: usize = 8 << 20;
