//! Limits on exploration.

/// Starts in which one rule, or one cycle of rules, is tried before we settle for pairs of values.
pub const STARTS: usize = 4_096;
/// Evaluation steps in all starts of a template other than the default one.
pub const EXPLORATION_STEPS: usize = 4_000_000;
/// Times that one exploration starts over because a tried value led to a test that suggests
/// another.
pub const EXPLORATION_ROUNDS: usize = 8;
/// Known values that one input is compared with. More are a table, not a set of special cases.
pub const COMPARED_VALUES: usize = 256;
/// Options of a multi-select, or tested elements of a list, of which every subset is tried.
pub const SUBSET_ELEMENTS: usize = 8;
/// Options of a multi-select of which every order is tried, where the order is read.
pub const ORDERED_OPTIONS: usize = 4;
/// The distance between a number's bounds up to which every whole number is always tried.
pub const NARROW_RANGE: i64 = 8;
/// That distance where ordering computes with the number, so that no few values settle it.
pub const WIDE_RANGE: i64 = 128;
/// Constants that are put together into texts for a parameter that is taken apart.
pub const TEXT_PIECES: usize = 3;
/// Texts that are tried for one regular expression.
pub const PATTERN_SAMPLES: usize = 64;
/// Characters in a text that is made up to have a certain length.
pub const TRIED_TEXT_LENGTH: usize = 1_024;
/// Elements in a list that is made up to have a certain length.
pub const TRIED_LIST_LENGTH: usize = 16;
/// Starts in which one of the checks of every template is tried before we settle for a sample.
pub const QUICK_STARTS: usize = 24;
/// The same for sync units.
pub const THOROUGH_STARTS: usize = 256;
/// Values of one input that a sample tries.
pub const SAMPLED_VALUES: usize = 32;
/// Times that a sample is drawn, because the one before it led to more inputs.
pub const SAMPLE_ROUNDS: usize = 3;
/// Inputs read, summed over builds, in looking for the fewest values of one sample's findings. Later
/// findings keep all the values of the start that showed them.
pub const NARROWING_READINGS: usize = 3_000;
