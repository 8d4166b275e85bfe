//! Matches a glob against a path straight from its text. Glob libraries compile a regular
//! expression first, which costs more than checking a template and has a limit on its size.
//!
//! The glob is read once, from left to right, while a table says at which offsets in the path the
//! part read so far can end. So nothing backtracks, and the cost is at most the product of the two
//! lengths.

/// For each offset in the path, and for its end, whether a match can end there.
type Ends = Vec<bool>;

/// `glob` is valid, so its braces are balanced and not deeply nested.
pub fn matches(glob: &str, path: &[u8]) -> bool {
    let mut ends = vec![false; path.len() + 1];
    ends[0] = true;

    let mut matcher = Matcher { rest: glob.as_bytes(), path, has_unclosed_class: false };
    matcher.sequence(&mut ends, false);
    ends[path.len()]
}

struct Matcher<'a> {
    /// What is left of the glob.
    rest: &'a [u8],
    path: &'a [u8],
    /// From here on `[` stands for itself.
    has_unclosed_class: bool,
}

impl<'a> Matcher<'a> {
    /// Matches up to the end of the glob, or of one alternative in braces.
    fn sequence(&mut self, ends: &mut Ends, in_braces: bool) {
        let mut starts_name = true;
        while let [first, after @ ..] = self.rest {
            let is_over = if in_braces { b",}".contains(first) } else { !ends.contains(&true) };
            if is_over {
                return;
            }

            self.rest = after;
            let mut ends_name = *first == b'/';
            match (first, after) {
                (b'*', [b'*', b'/', rest @ ..]) if starts_name => {
                    self.rest = rest;
                    self.any_folders(ends);
                    ends_name = true;
                }
                (b'*', [b'*']) if starts_name => self.any_run(ends, |_| true),
                (b'*', [b'*', b',' | b'}', ..]) if starts_name && in_braces => {
                    self.any_run(ends, |_| true);
                }
                (b'*', _) => self.any_run(ends, |byte| byte != b'/'),
                (b'?', _) => self.one(ends, |byte| byte != b'/'),
                (b'{', _) => self.alternatives(ends),
                (b'[', _) => match self.class() {
                    Some(class) => self.one(ends, |byte| class.has(byte)),
                    None => self.one(ends, |byte| byte == b'['),
                },
                (b'\\', [escaped, rest @ ..]) => {
                    self.rest = rest;
                    self.one(ends, |byte| byte == *escaped);
                }
                _ => self.one(ends, |byte| byte == *first),
            }
            starts_name = ends_name;
        }
    }

    /// One byte that `fits`.
    fn one(&self, ends: &mut Ends, fits: impl Fn(u8) -> bool) {
        for (at, &byte) in self.path.iter().enumerate().rev() {
            ends[at + 1] = ends[at] && fits(byte);
        }
        ends[0] = false;
    }

    /// Any number of bytes that `fits`.
    fn any_run(&self, ends: &mut Ends, fits: impl Fn(u8) -> bool) {
        for (at, &byte) in self.path.iter().enumerate() {
            ends[at + 1] |= ends[at] && fits(byte);
        }
    }

    /// Any number of names, each with its slash.
    fn any_folders(&self, ends: &mut Ends) {
        let mut has_started = false;
        for (at, &byte) in self.path.iter().enumerate() {
            has_started |= ends[at];
            ends[at + 1] |= has_started && byte == b'/';
        }
    }

    /// `{a,b}`, from after its opening brace. An empty alternative does not count.
    fn alternatives(&mut self, ends: &mut Ends) {
        let mut united: Option<Ends> = None;
        loop {
            let length = self.rest.len();
            let mut own = ends.clone();
            self.sequence(&mut own, true);
            if self.rest.len() < length {
                for (own, earlier) in own.iter_mut().zip(united.iter().flatten()) {
                    *own |= earlier;
                }
                united = Some(own);
            }

            if self.rest.split_off_first() != Some(&b',') {
                break;
            }
        }

        if let Some(united) = united {
            *ends = united;
        }
    }

    /// `[a-z]`, from after its opening bracket. `None` if it is never closed.
    fn class(&mut self) -> Option<Class<'a>> {
        if self.has_unclosed_class {
            return None;
        }
        let is_negated = matches!(self.rest, [b'!' | b'^', ..]);
        let text = &self.rest[usize::from(is_negated)..];

        // A bracket that comes first is a member.
        let mut length = 0;
        while length == 0 || text.get(length) != Some(&b']') {
            if length >= text.len() {
                self.has_unclosed_class = true;
                return None;
            }
            length += named_class(&text[length..]).map_or(1, |(name, _)| name.len());
        }

        self.rest = &text[length + 1..];
        Some(Class { members: &text[..length], is_negated })
    }
}

struct Class<'a> {
    members: &'a [u8],
    is_negated: bool,
}

impl Class<'_> {
    fn has(&self, byte: u8) -> bool {
        let mut is_member = false;
        let mut rest = self.members;
        while let [first, after @ ..] = rest {
            if let Some((name, has)) = named_class(rest) {
                is_member |= has(&byte);
                rest = &rest[name.len()..];
            } else if let [b'-', last, after @ ..] = after {
                is_member |= (first..=last).contains(&&byte);
                rest = after;
            } else {
                is_member |= *first == byte;
                rest = after;
            }
        }
        is_member != self.is_negated
    }
}

type NamedClass = (&'static str, fn(&u8) -> bool);

const NAMED_CLASSES: [NamedClass; 12] = [
    ("[:alnum:]", u8::is_ascii_alphanumeric),
    ("[:alpha:]", u8::is_ascii_alphabetic),
    ("[:blank:]", |byte| b" \t".contains(byte)),
    ("[:cntrl:]", u8::is_ascii_control),
    ("[:digit:]", u8::is_ascii_digit),
    ("[:graph:]", u8::is_ascii_graphic),
    ("[:lower:]", u8::is_ascii_lowercase),
    ("[:print:]", |byte| matches!(byte, b' '..=b'~')),
    ("[:punct:]", u8::is_ascii_punctuation),
    ("[:space:]", |byte| matches!(byte, b' ' | b'\t'..=b'\r')),
    ("[:upper:]", u8::is_ascii_uppercase),
    ("[:xdigit:]", u8::is_ascii_hexdigit),
];

/// The class such as `[:digit:]` that `text` starts with.
fn named_class(text: &[u8]) -> Option<NamedClass> {
    if !text.starts_with(b"[:") {
        return None;
    }
    NAMED_CLASSES.into_iter().find(|(name, _)| text.starts_with(name.as_bytes()))
}
