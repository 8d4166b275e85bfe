//! The sync calls of a module's script, in terms of the module's inputs.

use super::symbolic::Symbolic;
use super::term::{Piece, Term, bare_word};
use crate::scripts::sync::{ASSUMPTIONS, Call, Certainty, Name, calls_in};
use crate::shell::{self, Session, Source};
use crate::syntax::Expr;

pub const UNSTATED: &str = "sync ?";

/// For the shell reader, a piece that is not written out becomes a plain word: its index between
/// two of these.
const MARK: &str = "zqz";

pub fn of_script(symbolic: &Symbolic, script: &Expr) -> Vec<String> {
    if !symbolic.mentions_sync(script, None) {
        return Vec::new();
    }
    symbolic.terms(script, None).map(statements).lines()
}

fn statements(script: &Term) -> Vec<String> {
    let pieces = script.pieces();
    let shown = |(index, piece): (usize, &Piece)| match piece {
        Piece::Written(text) => text.clone(),
        _ => format!("{MARK}{index}{MARK}"),
    };
    let mut source = Source::default();
    source.push(&pieces.iter().enumerate().map(shown).collect::<String>(), &[], &[]);
    let calls = calls_in(&shell::read(&source, ASSUMPTIONS, &Session::default()));

    let stated: Vec<Option<String>> =
        calls.all.iter().map(|call| statement(call, &pieces)).collect();
    let is_open = calls.is_open || pieces.contains(&Piece::Hiding) || stated.contains(&None);

    let mut lines: Vec<String> = stated.into_iter().flatten().collect();
    if is_open {
        lines.push(UNSTATED.into());
    }
    lines
}

fn statement(call: &Call, pieces: &[Piece]) -> Option<String> {
    let kind = match call.certainty {
        Certainty::Sure if call.is_trapped => "sync-on-exit",
        Certainty::Sure => "sync",
        Certainty::Conditional => "may-sync",
        Certainty::Possible => return None,
    };
    let word = |name: &Name| {
        let piece = |(position, part): (usize, &str)| match position % 2 {
            0 => Some(Piece::Written(part.into())),
            _ => pieces.get(part.parse::<usize>().ok()?).cloned(),
        };
        bare_word(&name.known()?.split(MARK).enumerate().map(piece).collect::<Option<Vec<_>>>()?)
    };
    let words: Vec<String> =
        [&call.unit].into_iter().chain(&call.wanted).map(word).collect::<Option<_>>()?;
    Some(format!("{kind} {} {}", call.verb.name(), words.join(" ")))
}
