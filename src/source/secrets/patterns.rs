//! Secrets that show in how they are written. It goes by the text alone, so the same patterns serve
//! HCL, scripts, JSON, YAML and messages, whether or not they parse.

use std::ops::Range;

/// A name is a secret's if one of its words ends in one of these, as in `PGPASSWORD`.
const SECRET_WORDS: &[&str] = &[
    "token",
    "password",
    "passwd",
    "passphrase",
    "secret",
    "credential",
    "credentials",
    "authorization",
    "apikey",
    "authkey",
    "sshkey",
    "storepass",
];
/// These count only as a name's last word, and have other meanings too.
const AMBIGUOUS_WORDS: &[&str] = &["key", "pass", "pwd", "pat", "sig", "signature"];
/// A name that ends in one of these only says something about a secret.
const HARMLESS_WORDS: &[&str] = &[
    "file", "path", "dir", "url", "name", "id", "type", "length", "stdin", "helper", "store",
    "script",
];
/// What stands where a value would, and is none.
const KEYWORDS: &[&str] =
    &["true", "false", "null", "string", "number", "bool", "any", "VALUE", "..."];
/// How the tokens of some well-known services start.
const TOKEN_PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "sk-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "tskey-",
    "dop_v1_",
];
/// Whoever knows the rest of such an address can post there.
const WEBHOOKS: &[&str] = &["hooks.slack.com/services/", "discord.com/api/webhooks/"];
/// A word of this length may be a token by itself.
const TOKEN_LENGTH: usize = 20;
/// Programs that take a password after a short flag, and whether a space stands between the two.
/// With one, `mysql -p` asks for it.
const PASSWORD_FLAGS: &[(&[&str], &str, bool)] = &[
    (
        &["mysql", "mysqladmin", "mysqldump", "mariadb", "mariadb-admin", "mariadb-dump"],
        "-p",
        false,
    ),
    (&["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"], "-p", true),
    (&["sshpass"], "-p", false),
    (&["redis-cli", "valkey-cli"], "-a", true),
    (&["sqlcmd", "zip", "unzip"], "-P", true),
    (&["ldapsearch", "ldapadd", "ldapmodify"], "-w", true),
];
/// Commands whose first operand is a secret.
const PASSWORD_COMMANDS: &[&str] =
    &["vault login", "bao login", "wandb login", "bw unlock", "cloudflared service install"];
/// A command that holds one of these takes a password from its standard input.
const PASSWORD_READERS: &[&str] =
    &["chpasswd", "vncpasswd", "sudo -S", "--password-stdin", "--with-token"];
/// How far from a word the rest of its command is looked for.
const COMMAND_BYTES: usize = 200;

/// Where a text has secrets, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut secrets = Vec::new();
    let mut at = 0;
    while let Some(skipped) = bytes[at..].iter().position(|&byte| is_name_byte(byte)) {
        let start = at + skipped;
        at = start + name_length(&bytes[start..]);

        if may_lead_to_secret(&bytes[start..at], &bytes[at..])
            && let Some(secret) = secret_at(text, start..at)
        {
            let start = secret.as_ptr().addr() - text.as_ptr().addr();
            at = at.max(start + secret.len());
            secrets.push(start..start + secret.len());
        }
    }
    secrets
}

/// Every word of every file is asked this, and most need no closer look.
fn may_lead_to_secret(word: &[u8], after: &[u8]) -> bool {
    let is_sign = |after: &[u8]| matches!(after, [b'=' | b':', ..]);
    match after {
        _ if word.len() >= TOKEN_LENGTH || word[0] == b'-' => true,
        [b'"' | b'\'', rest @ ..] | [b'\\', b'"', rest @ ..] => is_sign(rest.trim_ascii_start()),
        [b' ', b'\'', ..] | [b'(', b'"', ..] => true,
        _ if is_sign(after.trim_ascii_start()) => true,
        [b' ', ..] => {
            matches!(
                word.last_chunk(),
                Some(b"arer" | b"echo" | b"oken" | b"word" | b"cret" | b"_key")
            ) || matches!(word, b"login" | b"unlock" | b"install")
        }
        _ => false,
    }
}

/// Whether a name such as `GITHUB_TOKEN` or `apiKey` is a secret's.
pub fn is_secret_name(name: &str) -> bool {
    let Some(last) = words_of(name).next_back() else { return false };
    let ends_in =
        |words: &[&str]| words.iter().any(|word| last.eq_ignore_ascii_case(word.as_bytes()));
    (ends_in(AMBIGUOUS_WORDS) || has_secret_word(name)) && !ends_in(HARMLESS_WORDS)
}

pub fn is_path(value: &str) -> bool {
    // An encoded key may start with a slash too, but hardly with a folder's name.
    let after_folder = |path: &str| {
        let rest = path.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        rest.len() < path.len() && (rest.is_empty() || rest.starts_with(['/', '"']))
    };
    ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || value.strip_prefix('/').is_some_and(after_folder)
}

/// Whether a value is unlike the words and names that stand in any text.
pub fn is_distinctive(value: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || b"-_./ ".contains(&byte);
    let is_in_constant = |byte: u8| byte.is_ascii_uppercase() || byte == b'_';
    if value.contains('_') && value.bytes().all(is_in_constant) {
        return false;
    }
    (value.len() >= 6 && !value.bytes().skip(1).all(is_plain))
        || (value.len() >= 12 && value.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// The secret that a word of `text` is or leads to.
fn secret_at(text: &str, word: Range<usize>) -> Option<&str> {
    let (before, rest) = text.split_at(word.start);
    let (word, after) = rest.split_at(word.len());
    let is_token = word.len() >= TOKEN_LENGTH
        && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        && is_distinctive(word);
    if is_token {
        return Some(word);
    }
    if let Some(address) = after.strip_prefix("://") {
        let webhook = WEBHOOKS.iter().find_map(|start| address.strip_prefix(start));
        return webhook.map_or_else(|| url_password(address), literal);
    }

    let next = after.strip_prefix(' ').map(skip_blanks);
    match (word, next) {
        ("-----BEGIN", _) => private_key(rest),
        ("sensitive", _) if after.starts_with("(\"") => literal(&after[1..]),
        ("Bearer", Some(next)) => literal(next).filter(|value| is_distinctive(value)),
        ("-u" | "--user", Some(next)) => {
            let (_, password) = split_name(next.trim_start_matches(['"', '\'']));
            literal(password.strip_prefix(':')?).filter(|group| group.parse::<u32>().is_err())
        }
        ("-pass" | "-passin" | "-passout", Some(next)) => literal(next.strip_prefix("pass:")?),
        (_, Some(next)) if word.starts_with("--") && !next.starts_with('-') => {
            is_secret_name(word).then(|| literal(next.trim_start_matches("<<< ")))?
        }
        ("echo", Some(next)) => piped_password(next),
        ("login" | "unlock" | "install", Some(next)) => {
            operand_password(&text[..text.len() - after.len()], next)
        }
        // SQL's `PASSWORD 'a'` and `IDENTIFIED BY 'a'`.
        ("PASSWORD" | "BY", Some(next)) if next.starts_with('\'') => {
            (word != "BY" || before.ends_with("IDENTIFIED ")).then(|| literal(next))?
        }
        _ => flagged_password(before, rest)
            .or_else(|| assigned(before, word, after))
            .or_else(|| set_to(word, after)),
    }
}

/// The value in `npm config set _authToken a1b2c3`. A sentence looks the same, so only a mix of
/// letters and digits counts that is no address.
fn set_to<'t>(name: &str, after: &'t str) -> Option<&'t str> {
    let value =
        after.strip_prefix(' ').filter(|_| has_secret_word(name) && is_secret_name(name))?;
    literal(value).filter(|value| {
        let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
        let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
        is_mixed && is_distinctive(value) && !value.starts_with('-') && !value.contains(['.', ' '])
    })
}

/// The password in `mysql -pabc` or `sshpass -p abc`. `flag` is the text from the dash on.
fn flagged_password<'t>(before: &str, flag: &'t str) -> Option<&'t str> {
    PASSWORD_FLAGS.iter().find_map(|&(programs, name, is_spaced)| {
        let value = flag.strip_prefix(name)?;
        let value = if is_spaced { skip_blanks(value.strip_prefix(' ')?) } else { value };

        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(COMMAND_BYTES))..];
        let near = near.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\n", "\n");
        let command = near.rsplit(['\n', ';', '|', '&']).next()?;
        // In `sshpass -p a ssh -p 22`, the first flag is the program's.
        let words = command.rsplit([' ', '\t', '"', '(', '/']);
        let mut words = words.take_while(|word| !word.starts_with(name) && *word != "ssh");
        let is_password = words.any(|word| programs.contains(&word)) && !value.starts_with('-');
        is_password.then(|| literal(value))?
    })
}

/// The token in `vault login -no-print abc`. `command` is the text up to `arguments`.
fn operand_password<'t>(command: &str, mut arguments: &'t str) -> Option<&'t str> {
    PASSWORD_COMMANDS.iter().find(|start| command.ends_with(*start))?;
    while arguments.starts_with('-') {
        let flag = arguments.find(char::is_whitespace)?;
        arguments = skip_blanks(&arguments[flag..]);
    }
    // A sentence goes on with a word, and a setting is judged by its own name.
    literal(arguments)
        .filter(|value| is_distinctive(value) && !value.trim_end_matches('=').contains('='))
}

/// The password in `echo user:abc | chpasswd`. `arguments` is the text after `echo`.
fn piped_password(arguments: &str) -> Option<&str> {
    let near = &arguments[..arguments.floor_char_boundary(COMMAND_BYTES)];
    let (echoed, reader) = near.lines().next()?.split_once('|')?;
    let command = reader.split(['|', ';', '&']).next()?;
    PASSWORD_READERS.iter().find(|reader| command.contains(*reader))?;

    let value = literal(
        ["-n ", "-e "].iter().find_map(|flag| echoed.strip_prefix(flag)).unwrap_or(echoed),
    )?;
    let password = value.split_once(':').map_or(value, |(_, password)| password);
    (!password.is_empty() && !password.starts_with('$')).then_some(password)
}

/// A password may hold `@`, `/` and `?` where it should have been escaped, so the last `@` ends it.
fn url_password(address: &str) -> Option<&str> {
    let address = address.split("://").next()?;
    let address = address.split(|next: char| next.is_whitespace() || next == '"').next()?;
    let (credentials, _) = address.rsplit_once('@')?;

    let (user, password) = match credentials.split_once(':') {
        Some(parts) => parts,
        None if credentials.len() >= TOKEN_LENGTH && !credentials.contains('/') => {
            ("", credentials)
        }
        None => return None,
    };
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_written = !password.is_empty() && !password.starts_with('$');
    (is_written && !is_port && !user.contains(['/', '['])).then_some(password)
}

fn private_key(pem: &str) -> Option<&str> {
    const OPENING_END: &str = "PRIVATE KEY-----";
    let opening = pem[..pem.floor_char_boundary(40)].find(OPENING_END)?;

    let body = &pem[opening + OPENING_END.len()..];
    let is_encoded = |next: char| next.is_ascii_alphanumeric() || "+/=\\ \t\r\n".contains(next);
    let key = body.split(|next| !is_encoded(next)).next()?.trim();
    (!key.is_empty()).then_some(key)
}

/// The value in `NAME=value`, `name = "value"`, `"name": "value"` or `${NAME:-value}`.
fn assigned<'t>(before: &str, name: &str, after: &'t str) -> Option<&'t str> {
    let closing = ["\\\"", "\"", "'"].iter().find_map(|quote| after.strip_prefix(quote));
    let is_quoted = closing.is_some() && before.ends_with(['"', '\'']);
    let after = closing.filter(|_| is_quoted).unwrap_or(after);

    let sign = skip_blanks(after);
    let is_spaced = sign.len() < after.len();
    let value = sign.strip_prefix(['=', ':'])?;
    if value.starts_with(['=', '>', '~', ':']) || !is_secret_name(name) {
        return None;
    }

    if sign.starts_with(':') {
        if before.ends_with("${") {
            return literal(value.strip_prefix('-')?);
        }
        let lead = before.trim_end_matches([' ', '\t', '-']);
        let is_key = if is_quoted {
            // In `a ? "token" : "b"` it is a result.
            !before.trim_end_matches(['"', '\'', ' ']).ends_with('?')
        } else {
            !is_spaced && (lead.is_empty() || lead.ends_with(['\n', '"', '\'', '{', ',']))
        };
        if !is_key {
            return None;
        }
    }

    let value = skip_blanks(value);
    if name.eq_ignore_ascii_case("authorization") {
        let (scheme, credentials) = split_name(value);
        return literal(skip_blanks(credentials)).filter(|_| !scheme.is_empty());
    }
    if is_spaced && (name == "key" || is_expression(value)) {
        return None;
    }

    // `Token: expired` is a sentence, and `ssh_key = "none"` a setting.
    let is_lower = |text: &str| !text.contains(|letter: char| letter.is_ascii_uppercase());
    let is_doubtful = (sign.starts_with(':') && !is_lower(name) && is_lower(&name[1..]))
        || (is_spaced && is_lower(name) && !has_secret_word(name));
    literal(value).filter(|value| !is_doubtful || is_distinctive(value))
}

/// Whether a text starts like a reference or a call in HCL.
fn is_expression(text: &str) -> bool {
    let (root, rest) = split_name(text);
    let is_resource_type = root.contains('_');
    let is_root = is_resource_type || ["var", "local", "data", "module", "each"].contains(&root);
    rest.starts_with('(') || (is_root && rest.starts_with('.'))
}

/// The value that a text starts with, without its quotes, unless it is computed or a path.
fn literal(text: &str) -> Option<&str> {
    let quote = ["\\\"", "\"", "'"].into_iter().find(|quote| text.starts_with(quote));
    let body = &text[quote.map_or(0, str::len)..];

    if let Some(expansion) = body.strip_prefix("${").or(body.strip_prefix("$${")) {
        let default = split_name(expansion).1.strip_prefix(":-")?;
        return if default.starts_with('$') { None } else { literal(default) };
    }
    let is_other = match quote {
        // The quote closes another string, as in `grep "TOKEN=" file`.
        Some(_) if body.starts_with(' ') => true,
        Some("'") => false,
        Some(_) => body.starts_with(['$', '`']) || body.starts_with("%{"),
        None => body.starts_with(['$', '`', '<', '>', '[', '{', '(']),
    };
    if is_other || is_path(body) {
        return None;
    }

    let value = match quote {
        Some(quote) => &body[..quoted_length(body, quote)],
        None => {
            let ends = |next: char| next.is_whitespace() || "\"'`;&|\\".contains(next);
            body.split(ends).next()?.trim_end_matches([',', ')', '}', ']'])
        }
    };
    (!value.is_empty() && !KEYWORDS.contains(&value)).then_some(value)
}

/// Up to the closing quote, or the line's end. A quote with a letter behind it is likely part of a
/// miswritten value.
fn quoted_length(body: &str, quote: &str) -> usize {
    let bytes = body.as_bytes();
    let mut at = 0;
    while at < bytes.len() && !matches!(bytes[at], b'\n' | b'\r') {
        let behind = bytes[at..].strip_prefix(quote.as_bytes());
        if behind.is_some_and(|behind| !behind.first().is_some_and(u8::is_ascii_alphanumeric)) {
            break;
        }
        at += if bytes[at..].starts_with(b"\\\"") { 2 } else { 1 };
    }
    at
}

fn has_secret_word(name: &str) -> bool {
    let ends_with = |word: &[u8], end: &str| {
        word.len() >= end.len()
            && word[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    words_of(name).any(|word| SECRET_WORDS.iter().any(|secret| ends_with(word, secret)))
}

/// The words of a name in any case style.
fn words_of(name: &str) -> impl DoubleEndedIterator<Item = &[u8]> {
    let continues = |last: &u8, next: &u8| {
        last.is_ascii_alphabetic() == next.is_ascii_alphabetic()
            && !(last.is_ascii_lowercase() && next.is_ascii_uppercase())
    };
    name.as_bytes().chunk_by(continues).filter(|word| word[0].is_ascii_alphabetic())
}

fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-')
}

fn name_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(text.len())
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(name_length(text.as_bytes()))
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}
