//! Go's regular expressions, in the syntax of the `regex` crate, with a measure of their size.
//!
//! The two differ where it shows least: to Go, `\d`, `\s`, `\w` and `\b` are ASCII, a brace that
//! starts no repeat is a brace, and classes do not nest.

use crate::limits;

/// The size of `.` or of a negated class, which must match every length of UTF-8.
const WIDE_CLASS: usize = 8;
/// The size of a class such as `\pL`. Folding the case of any wide class takes about as long.
const UNICODE_CLASS: usize = 1_000;
/// Go refuses a repeat of more, also where repeats inside one another multiply.
const MOST_REPEATS: usize = 1_000;

pub(super) struct Translation {
    pub pattern: String,
    /// In characters and classes, with counted repeats written out.
    pub size: usize,
    /// A search may look at any amount of text beyond the end of its match.
    pub is_unbounded: bool,
}

/// `None` if the pattern is too large, or may not be one of Go's.
pub(super) fn translate(pattern: &str) -> Option<Translation> {
    let mut translator = Translator { rest: pattern, ..Translator::default() };
    while let Some(next) = translator.take() {
        translator.piece(next)?;
        if translator.group.size > limits::PATTERN_SIZE || pattern.len() > 8 * limits::PATTERN_SIZE
        {
            return None;
        }
    }

    let Translator { written, group, is_unbounded, .. } = translator;
    Some(Translation { pattern: written, size: group.size + 1, is_unbounded })
}

#[derive(Clone, Copy, Default)]
struct Measure {
    size: usize,
    /// The largest product of counted repeats in it.
    repeats: usize,
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    written: String,
    /// Of the innermost open group so far.
    group: Measure,
    outer_groups: Vec<Measure>,
    /// What a repeat here would apply to.
    last: Option<Measure>,
    folds_case: bool,
    is_unbounded: bool,
}

impl Translator<'_> {
    fn take(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Copies the text up to and including `end`.
    fn copy_through(&mut self, end: &str) -> Option<()> {
        let (copied, rest) = self.rest.split_at(self.rest.find(end)? + end.len());
        self.written.push_str(copied);
        self.rest = rest;
        Some(())
    }

    fn add(&mut self, piece: Measure) {
        self.group.size += piece.size;
        self.group.repeats = self.group.repeats.max(piece.repeats);
        self.last = Some(piece);
    }

    fn add_atom(&mut self, size: usize) {
        self.add(Measure { size, repeats: 1 });
    }

    fn piece(&mut self, next: char) -> Option<()> {
        match next {
            '\\' if self.rest.starts_with('Q') => self.quotation(),
            '\\' => {
                let size = self.escape(false)?;
                self.add_atom(size);
            }
            '[' => {
                let size = self.class()?;
                self.add_atom(size);
            }
            '(' => self.open_group()?,
            ')' => {
                self.written.push(')');
                let inner = std::mem::replace(&mut self.group, self.outer_groups.pop()?);
                self.add(Measure { size: inner.size + 1, repeats: inner.repeats.max(1) });
            }
            '*' | '+' | '?' => {
                self.is_unbounded |= next != '?';
                self.written.push(next);
                self.repeat(1)?;
            }
            '{' => self.brace()?,
            _ => {
                self.written.push(next);
                self.add_atom(if next == '.' { WIDE_CLASS } else { next.len_utf8() });
            }
        }
        Some(())
    }

    /// `\Q...\E`, after the backslash.
    fn quotation(&mut self) {
        let (quoted, rest) = self.rest[1..].split_once(r"\E").unwrap_or((&self.rest[1..], ""));
        self.rest = rest;
        self.written.push_str(&regex::escape(quoted));
        for character in quoted.chars() {
            self.add_atom(character.len_utf8());
        }
    }

    fn open_group(&mut self) -> Option<()> {
        self.written.push('(');
        self.outer_groups.push(std::mem::take(&mut self.group));
        self.last = None;

        let Some(options) = self.rest.strip_prefix('?') else { return Some(()) };
        if options.starts_with("P<") || options.starts_with('<') {
            return self.copy_through(">");
        }

        let (flags, after) = options.split_at(options.find([':', ')'])?);
        if !flags.chars().all(|flag| "imsU-".contains(flag)) {
            return None;
        }
        self.folds_case |= flags.contains('i');
        self.written.extend(["?", flags]);
        self.rest = after;
        if after.starts_with(':') { self.copy_through(":") } else { Some(()) }
    }

    /// After a `{`, which starts a counted repeat or stands for itself.
    fn brace(&mut self) -> Option<()> {
        let length =
            self.rest.find(|sign: char| !sign.is_ascii_digit() && sign != ',').unwrap_or(0);
        let (counts, after) = self.rest.split_at(length);
        if !counts.starts_with(|sign: char| sign.is_ascii_digit()) || !after.starts_with('}') {
            self.written.push_str(r"\{");
            self.add_atom(1);
            return Some(());
        }

        self.is_unbounded |= counts.ends_with(',');
        let most = counts.trim_end_matches(',').rsplit(',').next()?.parse().ok()?;
        self.written.push('{');
        self.copy_through("}")?;
        self.repeat(most)
    }

    /// Go refuses a repeat of a repeat, as in `a**`.
    fn repeat(&mut self, count: usize) -> Option<()> {
        let repeated = self.last.take()?;
        let repeats = repeated.repeats.checked_mul(count).filter(|&all| all <= MOST_REPEATS)?;
        self.group.size += repeated.size * count.saturating_sub(1) + 1;
        self.group.repeats = self.group.repeats.max(repeats);

        if self.rest.starts_with('?') { self.copy_through("?") } else { Some(()) }
    }

    /// After a backslash. Returns the size.
    fn escape(&mut self, is_in_class: bool) -> Option<usize> {
        let letter = self.take()?;
        if let Some(members) = perl_class(letter) {
            let is_negated = letter.is_ascii_uppercase();
            self.written.extend([if is_negated { "[^" } else { "[" }, members, "]"]);
            return Some(match (is_negated, is_in_class && self.folds_case) {
                (true, true) => UNICODE_CLASS,
                (true, false) => WIDE_CLASS,
                (false, _) => 1,
            });
        }

        match letter {
            'b' | 'B' if !is_in_class => self.written.push_str(&format!(r"(?-u:\{letter})")),
            '<' | '>' => self.written.push(letter),
            'u' | 'U' => return None,
            _ => self.written.extend(['\\', letter]),
        }
        if matches!(letter, 'p' | 'P' | 'x') && self.rest.starts_with('{') {
            self.copy_through("}")?;
            return Some(UNICODE_CLASS);
        }
        if matches!(letter, 'p' | 'P') {
            let name = self.take()?;
            self.written.push(name);
            return Some(UNICODE_CLASS);
        }
        Some(1)
    }

    /// After a `[`. Returns the size.
    fn class(&mut self) -> Option<usize> {
        let mut size = 1;
        self.written.push('[');
        if self.rest.starts_with('^') {
            self.copy_through("^")?;
            size = WIDE_CLASS;
        }

        let mut is_first = true;
        let mut follows_class = false;
        loop {
            let next = self.take()?;
            let starts_class =
                next == '\\' && self.rest.starts_with(|letter| perl_class(letter).is_some());
            match next {
                ']' if !is_first => break,
                '\\' => size += self.escape(true)? - 1,
                '[' if self.rest.starts_with(':') => {
                    size += if self.rest.starts_with(":^") { UNICODE_CLASS } else { 0 };
                    self.written.push('[');
                    self.copy_through(":]")?;
                }
                '[' | ']' | '&' | '~' => self.written.extend(['\\', next]),
                // Two hyphens would take one class from another.
                '-' if self.rest.starts_with('-') => return None,
                '-' if follows_class => self.written.push_str(r"\-"),
                _ if next.is_ascii() => self.written.push(next),
                _ => {
                    size += if self.folds_case { UNICODE_CLASS } else { WIDE_CLASS };
                    self.written.push(next);
                }
            }
            is_first = false;
            follows_class = starts_class;
        }
        self.written.push(']');
        Some(size)
    }
}

/// The members of `\d`, `\s` or `\w`, which the capital letters leave out. Go's `\s` has no
/// vertical tab.
fn perl_class(letter: char) -> Option<&'static str> {
    match letter {
        'd' | 'D' => Some("0-9"),
        's' | 'S' => Some(r"\t\n\f\r "),
        'w' | 'W' => Some("0-9A-Za-z_"),
        _ => None,
    }
}
