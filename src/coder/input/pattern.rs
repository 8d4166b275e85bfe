//! A regular expression, and texts that it accepts.

use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use crate::eval::GoRegex;
use crate::limits;

/// A sample takes the first of these that a class has, so that it reads well in a finding.
const PLAIN_CHARACTERS: &str = "abAB10-_./ ";

pub(super) struct Pattern {
    regex: GoRegex,
    /// At least one for each alternative, as far as we find one.
    pub samples: Vec<String>,
    /// It accepts nothing but its samples.
    pub is_finite: bool,
}

impl Pattern {
    pub fn new(source: &str) -> Option<Self> {
        let regex = GoRegex::new(source)?;
        let hir = regex_syntax::parse(regex.translation()).ok()?;

        let every_match = every_match(&hir);
        let is_finite = every_match.is_some();
        let mut samples = every_match.unwrap_or_else(|| samples(&hir));

        // Samples are made without regard to anchors and word boundaries.
        samples.retain(|sample| regex.is_match(sample));
        Some(Self { regex, samples, is_finite })
    }

    pub fn accepts(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }
}

/// All that a pattern such as `^(small|large)$` accepts.
fn every_match(hir: &Hir) -> Option<Vec<String>> {
    let properties = hir.properties();
    if properties.minimum_len().is_none() && samples(hir).is_empty() {
        return Some(Vec::new());
    }

    let is_anchored = properties.look_set_prefix().contains(Look::Start)
        && properties.look_set_suffix().contains(Look::End);
    let sequence = Extractor::new().limit_total(limits::PATTERN_SAMPLES).extract(hir);
    if !is_anchored || !sequence.is_exact() {
        return None;
    }

    let literals = sequence.literals()?.iter();
    literals.map(|literal| String::from_utf8(literal.as_bytes().to_vec()).ok()).collect()
}

/// The parser limits how deep a pattern is nested, and so how deep this goes.
fn samples(hir: &Hir) -> Vec<String> {
    let mut texts = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into()],
        HirKind::Class(class) => characters(class).into_iter().map(String::from).collect(),
        HirKind::Capture(capture) => samples(&capture.sub),
        HirKind::Repetition(repetition) => repeated(repetition),
        HirKind::Alternation(alternatives) => alternatives.iter().flat_map(samples).collect(),
        HirKind::Concat(parts) => joined(&parts.iter().map(samples).collect::<Vec<_>>()),
    };

    let mut seen = rustc_hash::FxHashSet::default();
    texts.retain(|text| text.len() <= limits::TRIED_TEXT_LENGTH && seen.insert(text.clone()));
    texts.truncate(limits::PATTERN_SAMPLES);
    texts
}

/// Two, so that one is left if the template compares with the other.
fn characters(class: &Class) -> Vec<char> {
    let Class::Unicode(class) = class else { return Vec::new() };
    let ranges = class.ranges();

    let has =
        |plain: &char| ranges.iter().any(|range| (range.start()..=range.end()).contains(plain));
    let mut characters: Vec<char> = PLAIN_CHARACTERS.chars().filter(has).collect();
    characters.extend(ranges.iter().flat_map(|range| [range.start(), range.end()]).take(2));
    characters.dedup();
    characters.truncate(2);
    characters
}

fn repeated(repetition: &Repetition) -> Vec<String> {
    let mut texts = Vec::new();
    if repetition.min == 0 {
        texts.push(String::new());
    }

    let fewest = repetition.min.max(1) as usize;
    let once = samples(&repetition.sub);
    if fewest <= limits::TRIED_TEXT_LENGTH {
        texts.extend(once.iter().map(|text| text.repeat(fewest)));
        if repetition.max.is_none_or(|max| max as usize > fewest) && once.len() == 1 {
            texts.push(once[0].repeat(fewest + 1));
        }
    }
    texts
}

/// Takes the first sample of each part, then the second, and so on. That uses every sample without
/// multiplying them.
fn joined(parts: &[Vec<String>]) -> Vec<String> {
    if parts.iter().any(Vec::is_empty) {
        return Vec::new();
    }

    let most = parts.iter().map(Vec::len).max().unwrap_or(0);
    let nth = |n: usize| parts.iter().map(|part| part[n.min(part.len() - 1)].as_str()).collect();
    (0..most).map(nth).collect()
}
