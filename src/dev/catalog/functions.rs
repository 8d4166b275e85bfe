//! The few functions whose results the catalogue can state, and the search for sync calls in those
//! that it cannot.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::decision::Decision;
use super::symbolic::{Names, Symbolic, Terms};
use super::term::{Piece, Term};
use crate::eval::Type;
use crate::source::SourceFile;
use crate::syntax::{self, Call, Expr, ExprKind, Placement};
use crate::terraform::Tree;
use crate::terraform::references::{Follow, Walk};

/// These never give null.
const TEXT_FUNCTIONS: &[&str] = &[
    "base64encode",
    "chomp",
    "file",
    "format",
    "join",
    "jsonencode",
    "lower",
    "replace",
    "templatefile",
    "trimspace",
    "trimsuffix",
    "upper",
];

pub fn has_sync_words(text: &str) -> bool {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bexp[\s\\]+sync\b").expect("the pattern is valid"));
    text.contains("sync") && WORDS.is_match(text)
}

impl Symbolic<'_> {
    pub fn call(&self, call: &Call, whole: &Expr, names: Names) -> Terms {
        let has_calls = self.mentions_sync(whole, names);
        let otherwise = match (TEXT_FUNCTIONS.contains(&call.name.as_str()), has_calls) {
            (true, true) => Term::Text(vec![Piece::Hiding]),
            (true, false) => Term::Text(vec![Piece::Unknown]),
            (false, _) => Term::Unknown,
        };

        match call.name.as_str() {
            "templatefile" if has_calls => {
                self.template_file(call, names).unwrap_or(Decision::Leaf(otherwise))
            }
            "length" | "split" | "concat" | "trimspace" | "trimsuffix" | "replace" => {
                self.all(&call.arguments, names).map(|arguments| {
                    self.apply(&call.name, arguments).unwrap_or_else(|| otherwise.clone())
                })
            }
            _ => Decision::Leaf(otherwise),
        }
    }

    fn apply(&self, function: &str, arguments: &[Term]) -> Option<Term> {
        let text_input = |term: &Term| match term {
            Term::Input(name) | Term::Shortened(name)
                if self.type_of(name) == Some(Type::String) =>
            {
                Some(name.clone())
            }
            _ => None,
        };

        Some(match (function, arguments) {
            ("length", [of @ (Term::Input(_) | Term::Segments(_))]) => {
                Term::Length(Box::new(of.clone()), 0)
            }
            ("split", [slash, Term::Input(name)]) if slash.as_written()? == "/" => {
                Term::Segments(name.clone())
            }
            // A path means the same with a slash at its end.
            ("trimsuffix", [Term::Input(name), slash]) if slash.as_written()? == "/" => {
                Term::Element(name.clone())
            }
            ("trimspace", [text]) => Term::Shortened(text_input(text)?),
            ("replace", [text, pattern, with])
                if with.as_written()?.is_empty()
                    && starts_with_punctuation(pattern.as_written()?) =>
            {
                Term::Shortened(text_input(text)?)
            }
            ("concat", lists) => {
                let elements = |list: &Term| match list {
                    Term::List(elements) => Some(elements.clone()),
                    Term::Output(output) => Some(vec![Term::Elements(output.clone())]),
                    _ => None,
                };
                Term::List(lists.iter().map(elements).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => return None,
        })
    }

    fn template_file(&self, call: &Call, names: Names) -> Option<Terms> {
        let [path, Expr { kind: ExprKind::Object(pairs), .. }] = &call.arguments[..] else {
            return None;
        };
        let written = |expr| match self.terms(expr, names) {
            Decision::Leaf(term) => term.as_written().map(str::to_owned),
            Decision::Branch(..) => None,
        };

        let file = self.file(&written(path)?)?;
        let given =
            pairs.iter().map(|(key, value)| Some((written(key)?, self.terms(value, names))));
        let given: FxHashMap<String, Terms> = given.collect::<Option<_>>()?;

        let template =
            syntax::parse_template(&file.text, Placement::Exact(file.span(0..0))).ok()?;
        Some(self.terms(&template, Some(&given)))
    }

    fn file(&self, path: &str) -> Option<Arc<SourceFile>> {
        let context = &self.build.template.context;
        context.reader.read(&self.module.folder.join(path), &context.tree.area).ok()
    }

    /// Whether the words of a sync call stand in an expression, in the locals that it uses or in
    /// the files it may read.
    pub fn mentions_sync(&self, expr: &Expr, names: Names) -> bool {
        let has_calls = |term: &&Term| {
            let is_call = |piece: &Piece| match piece {
                Piece::Written(text) => has_sync_words(text),
                piece => *piece == Piece::Hiding,
            };
            term.pieces().iter().any(is_call)
        };

        let mut sources = vec![expr];
        if names.is_none() {
            let tree = self.build.template.tree();
            let mut walk = Walk::new(tree, Follow::Values);
            walk.add(Tree::ROOT, expr);
            sources.extend(walk.flat_map(|used| used.sources(tree)).map(|(_, source)| source));
        }

        sources.into_iter().any(|source| {
            let text = self.build.template.sources().text(source.span);
            has_sync_words(&text)
                || source.references().iter().any(|reference| match names {
                    Some(names) => names
                        .get(reference.root)
                        .is_some_and(|terms| terms.leaves().iter().any(has_calls)),
                    None => reference.root == "path" && self.names_a_file_with_calls(&text),
                })
        })
    }

    /// An expression that names no file outright may read any of them.
    fn names_a_file_with_calls(&self, source: &str) -> bool {
        let files = walkdir::WalkDir::new(&self.module.folder).into_iter().flatten();
        let files: Vec<_> = files.filter(|file| file.file_type().is_file()).collect();
        let is_named =
            |file: &walkdir::DirEntry| source.contains(&*file.file_name().to_string_lossy());
        let names_none = !files.iter().any(is_named);

        let mut candidates = files.iter().filter(|file| names_none || is_named(file));
        candidates.any(|file| {
            self.file(&file.path().to_string_lossy()).is_some_and(|file| has_sync_words(&file.text))
        })
    }
}

/// Whether every match of `replace`'s pattern starts with neither a letter nor a digit.
fn starts_with_punctuation(pattern: &str) -> bool {
    let Some(regex) = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return pattern.starts_with(|c: char| c.is_ascii_punctuation());
    };
    let rest = match regex.strip_prefix('\\') {
        Some(escaped) => escaped.strip_prefix(['?', '.', '#', '/', '+', '*']),
        None => regex.strip_prefix(['/', '#', '@', ':', '-', '_', '=', '&']),
    };
    rest.is_some_and(|rest| !rest.starts_with(['?', '*', '{']) && !rest.contains('|'))
}

#[test]
fn only_a_mandatory_sign_starts_every_match() {
    assert_eq!([r"/\?.*/", "/#.*/", "//tree/.*/", ".git"].map(starts_with_punctuation), [true; 4]);
    assert_eq!(
        ["/.*/", "/#?a/", "/#|a/", r"/\w/", "git", "", "//"].map(starts_with_punctuation),
        [false; 7]
    );
}
