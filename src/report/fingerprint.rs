//! Names for findings that stay the same when lines move, so that a code host can tell old findings
//! from new ones.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Place;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::workspace::Workspace;

/// How much of a text goes into a fingerprint. A span or a line can be a whole file.
const MOST_BYTES: usize = 512;
/// GitHub hashes this many UTF-16 units from the start of a line, with this multiplier.
const WINDOW: usize = 100;
const MULTIPLIER: u64 = 37;

pub struct Fingerprints<'a> {
    workspace: &'a Workspace,
    files: FxHashMap<FileId, File>,
    seen: FxHashMap<[u8; 32], u64>,
}

struct File {
    /// With sensitive values blanked, since a short one could be found again from a hash.
    text: Vec<u8>,
    has_byte_order_mark: bool,
    /// Where each line starts that opens a top-level block.
    blocks: Vec<usize>,
    line_hashes: Option<Vec<(u64, usize)>>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, files: FxHashMap::default(), seen: FxHashMap::default() }
    }

    /// Made of the code, the path, the enclosing block's first line and the faulty text, but not of
    /// the wording.
    pub fn of(&mut self, diagnostic: &Diagnostic) -> String {
        let span = diagnostic.span;
        let path = Place::in_repository(self.workspace, span).file;
        let file = self.file(span.file);

        let blocks_before = file.blocks.partition_point(|&start| start <= span.start as usize);
        let header = match file.blocks[..blocks_before].last() {
            Some(&start) => {
                compact(file.text[start..].iter().take_while(|byte| !b"{\n".contains(byte)))
            }
            None => Vec::new(),
        };
        let text = compact(file.text.get(span.range()).unwrap_or_default());
        self.unique(&[diagnostic.code.name().as_bytes(), path.as_bytes(), &header, &text])
    }

    /// Equal parts are told apart by their order in the report.
    pub fn unique(&mut self, parts: &[&[u8]]) -> String {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update(part);
            hash.update([0]);
        }

        let occurrence = self.seen.entry(hash.clone().finalize().into()).or_default();
        *occurrence += 1;
        hash.update(occurrence.to_le_bytes());
        hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// GitHub's `primaryLocationLineHash`. Its upload action computes the same, and warns of any
    /// other value: <https://github.com/github/codeql-action/blob/main/src/fingerprints.ts>
    pub fn line_hash(&mut self, span: Span) -> String {
        let line = self.workspace.sources().get(span.file).position(span.start).line;
        let file = self.file(span.file);
        let hashes = file.line_hashes.get_or_insert_with(|| {
            let mark = if file.has_byte_order_mark { "\u{feff}" } else { "" };
            line_hashes(&format!("{mark}{}", String::from_utf8_lossy(&file.text)))
        });

        let (hash, occurrence) = hashes.get(line - 1).copied().unwrap_or_default();
        format!("{hash:x}:{occurrence}")
    }

    fn file(&mut self, id: FileId) -> &mut File {
        let sources = self.workspace.sources();
        self.files.entry(id).or_insert_with(|| {
            let source = sources.get(id);
            let mut text = source.text.clone().into_bytes();
            for secret in sources.concealed(id).iter() {
                for byte in text.get_mut(secret.range()).unwrap_or_default() {
                    if !byte.is_ascii_whitespace() {
                        *byte = b' ';
                    }
                }
            }

            let opens_block =
                |&at: &usize| (at == 0 || text[at - 1] == b'\n') && text[at].is_ascii_lowercase();
            let blocks = (0..text.len()).filter(opens_block).collect();
            File { text, has_byte_order_mark: source.skipped > 0, blocks, line_hashes: None }
        })
    }
}

/// The start of a text without its white space, which a formatter may change.
fn compact<'a>(text: impl IntoIterator<Item = &'a u8>) -> Vec<u8> {
    text.into_iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(MOST_BYTES).collect()
}

/// Each line's hash, and how many lines up to it have that hash.
fn line_hashes(text: &str) -> Vec<(u64, usize)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    // The end of the file counts as one unit, and zeros follow it.
    let units: Vec<u16> = text.encode_utf16().chain([u16::MAX]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));

    let mut occurrences: FxHashMap<u64, usize> = FxHashMap::default();
    let mut hashes = Vec::new();
    for start in starts {
        let mut hash: u64 = 0;
        for &unit in units[start..].iter().chain(std::iter::repeat(&0)).take(WINDOW) {
            hash = hash.wrapping_mul(MULTIPLIER).wrapping_add(unit.into());
        }
        let occurrence = occurrences.entry(hash).or_default();
        *occurrence += 1;
        hashes.push((hash, *occurrence));
    }
    hashes
}

#[test]
fn line_hashes_are_githubs() {
    // The expected values are those of GitHub's upload action.
    assert_eq!(line_hashes(""), [(0xc129715d7a2bc9a3, 1)]);
    assert_eq!(line_hashes("a\r\n\tb\r\nc\r\nd")[1], (0x54703d4cd895b18, 1));
    assert_eq!(
        line_hashes(&"Lorem ipsum dolor sit amet.\n".repeat(10))[2],
        (0xa7f2ff13bc495cf2, 3)
    );
}
