//! The keys of `.orderlint.toml`. It is a stored format: a later release may add to it, and must
//! keep reading it.
//!
//! No message here quotes a variable's value, which may be sensitive.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Code, Severity, nearest, words};
use crate::source::git::PatternList;
use crate::source::{SourceFile, Span};
use crate::syntax::{Expr, ExprKind, require_utf8};
use crate::terraform::Given;

const KEYS: [&str; 6] =
    ["exclude", "levels", "module-paths", "parameters", "var-files", "variables"];
const LEVELS: [(&str, Option<Severity>); 4] = [
    ("allow", None),
    ("note", Some(Severity::Note)),
    ("warn", Some(Severity::Warning)),
    ("deny", Some(Severity::Error)),
];

#[derive(Default)]
pub struct Config {
    pub folder: PathBuf,
    pub exclude: Option<Gitignore>,
    excludes_all: bool,
    pub levels: Vec<(Code, Option<Severity>)>,
    pub variable_files: Vec<(PathBuf, Span)>,
    pub variables: Vec<(String, Arc<Expr>)>,
    pub parameters: Vec<(String, String)>,
    pub module_paths: Vec<(String, PathBuf, Span)>,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    pub span: Span,
    pub message: String,
}

type Value<'a> = Spanned<DeValue<'a>>;

impl Config {
    /// Paths in the file are relative to `folder`.
    pub fn parse(file: &SourceFile, folder: &Path) -> Result<Self, Mistake> {
        require_utf8(file).map_err(|error| Mistake { span: error.span, message: error.message })?;

        let reading = Reading { file, folder };
        let document = DeTable::parse(&file.text).map_err(|error| {
            let message = format!("this is not valid TOML: {}", error.message());
            reading.mistake(error.span().unwrap_or(0..0), message)
        })?;

        let mut config = Self { folder: folder.to_owned(), ..Self::default() };
        for (key, value) in document.get_ref() {
            reading.key(&mut config, Spanned::new(key.span(), key.get_ref()), value)?;
        }
        Ok(config)
    }

    /// `path` lies in the file's folder, or is that folder.
    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let (Some(patterns), Ok(inner)) = (&self.exclude, path.strip_prefix(&self.folder)) else {
            return false;
        };
        // A pattern is about what lies in the file's folder, and never about that folder.
        let mut paths = inner.ancestors().take_while(|path| !path.as_os_str().is_empty());
        let nearest = paths.find_map(|path| {
            let verdict = patterns.matched(path, is_folder || path != inner);
            (!verdict.is_none()).then(|| verdict.is_ignore())
        });
        self.excludes_all || nearest == Some(true)
    }

    pub fn given_variables(&self) -> impl Iterator<Item = (String, Given)> {
        self.variables.iter().map(|(name, value)| (name.clone(), Given::Expr(value.clone())))
    }
}

struct Reading<'a> {
    file: &'a SourceFile,
    folder: &'a Path,
}

impl Reading<'_> {
    fn key(&self, config: &mut Config, key: Spanned<&str>, value: &Value) -> Result<(), Mistake> {
        let name = *key.get_ref();
        match name {
            "exclude" => self.exclude(config, value)?,
            "var-files" => {
                for item in self.list(name, value)? {
                    config.variable_files.push((self.path(item)?, self.file.span(item.span())));
                }
            }
            "levels" => {
                for (code, level) in self.table(name, value)? {
                    let parsed = code.get_ref().parse::<Code>();
                    let code = parsed.map_err(|why| self.mistake(code.span(), why.to_string()))?;
                    config.levels.push((code, self.level(level)?));
                }
            }
            "variables" => {
                for (variable, value) in self.table(name, value)? {
                    config.variables.push((variable.to_string(), Arc::new(self.constant(value)?)));
                }
            }
            "parameters" => {
                for (parameter, value) in self.table(name, value)? {
                    config.parameters.push((parameter.to_string(), self.parameter(value)?));
                }
            }
            "module-paths" => {
                for (prefix, path) in self.table(name, value)? {
                    // Without quotes, TOML reads the dots of a host name as nested tables.
                    if path.get_ref().is_table() || prefix.get_ref().is_empty() {
                        let message = r#"expected `"SOURCE_PREFIX" = "DIR"`, with quotes"#;
                        return Err(self.mistake(prefix.span(), message));
                    }

                    let span = self.file.span(path.span());
                    config.module_paths.push((prefix.to_string(), self.path(path)?, span));
                }
            }
            _ => return Err(self.unknown("key", key, &KEYS)),
        }
        Ok(())
    }

    fn exclude(&self, config: &mut Config, list: &Value) -> Result<(), Mistake> {
        let mut patterns = PatternList::new(&config.folder);
        for item in self.list("exclude", list)? {
            let pattern = self.string("a pattern", item)?;
            if pattern.split('/').any(|part| part == "..") {
                let message = "a pattern cannot reach above this file's folder";
                return Err(self.mistake(item.span(), message));
            }
            config.excludes_all |= matches!(pattern, "." | "./");

            // Git's syntax has no `./`, and reads `#` as the start of a comment.
            let line = match pattern.strip_prefix("./") {
                Some(rest) => &format!("/{rest}"),
                None if pattern.starts_with('#') => &format!("\\{pattern}"),
                None => pattern,
            };
            patterns.add(line).map_err(|error| self.mistake(item.span(), error.to_string()))?;
        }

        let compiled = patterns.compile();
        config.exclude =
            Some(compiled.map_err(|error| self.mistake(list.span(), error.to_string()))?);
        Ok(())
    }

    fn level(&self, value: &Value) -> Result<Option<Severity>, Mistake> {
        let name = self.string("a level", value)?;
        if let Some((_, severity)) = LEVELS.iter().find(|(known, _)| *known == name) {
            return Ok(*severity);
        }

        let names = LEVELS.map(|(name, _)| name);
        Err(self.unknown("level", Spanned::new(value.span(), name), &names))
    }

    /// A parameter's value is text, and Coder spells a list as JSON.
    fn parameter(&self, value: &Value) -> Result<String, Mistake> {
        match self.constant(value)?.kind {
            ExprKind::String(text) | ExprKind::Number(text) => Ok(text),
            ExprKind::Bool(truth) => Ok(truth.to_string()),
            ExprKind::Tuple(items) if items.iter().all(|item| item.as_str().is_some()) => {
                Ok(serde_json::Value::from_iter(items.iter().filter_map(Expr::as_str)).to_string())
            }
            _ => Err(self.mistake(
                value.span(),
                "a parameter must be a string, number, boolean or list of strings",
            )),
        }
    }

    fn constant(&self, value: &Value) -> Result<Expr, Mistake> {
        let expr = |range, kind| Expr { span: self.file.span(range), kind };
        let no_number = || self.mistake(value.span(), "Terraform has no such number");

        let kind = match value.get_ref() {
            DeValue::String(text) => ExprKind::String(text.to_string()),
            DeValue::Datetime(time) => ExprKind::String(time.to_string()),
            DeValue::Boolean(truth) => ExprKind::Bool(*truth),
            DeValue::Integer(number) => {
                let number = i128::from_str_radix(number.as_str(), number.radix())
                    .map_err(|_| no_number())?;
                ExprKind::Number(number.to_string())
            }
            DeValue::Float(number) if number.as_str().parse().is_ok_and(f64::is_finite) => {
                ExprKind::Number(number.as_str().trim_start_matches('+').to_owned())
            }
            DeValue::Float(_) => return Err(no_number()),
            DeValue::Array(items) => ExprKind::Tuple(
                items.iter().map(|item| self.constant(item)).collect::<Result<_, _>>()?,
            ),
            DeValue::Table(table) => {
                let mut fields = Vec::new();
                for (key, value) in table {
                    let key = expr(key.span(), ExprKind::String(key.to_string()));
                    fields.push((key, self.constant(value)?));
                }
                ExprKind::Object(fields)
            }
        };
        Ok(expr(value.span(), kind))
    }

    fn path(&self, value: &Value) -> Result<PathBuf, Mistake> {
        Ok(self.folder.join(self.string("a path", value)?).components().collect())
    }

    fn string<'v>(&self, what: &str, value: &'v Value) -> Result<&'v str, Mistake> {
        value
            .get_ref()
            .as_str()
            .ok_or_else(|| self.mistake(value.span(), format!("{what} must be a string")))
    }

    fn list<'v>(&self, key: &str, value: &'v Value) -> Result<&'v [Value<'v>], Mistake> {
        let items = value.get_ref().as_array().map(|items| &items[..]);
        items.ok_or_else(|| {
            self.mistake(value.span(), format!("`{key}` must be a list, as in `{key} = [\"...\"]`"))
        })
    }

    fn table<'v>(&self, key: &str, value: &'v Value) -> Result<&'v DeTable<'v>, Mistake> {
        let table = value.get_ref().as_table();
        let table = table.ok_or_else(|| {
            self.mistake(value.span(), format!("`{key}` must be a table, as in `[{key}]`"))
        })?;

        // It is easily overlooked that a key after a table's heading belongs to that table.
        let is_stray = |name: &str| {
            name == "var-files" || (name == "exclude" && key != "variables" && key != "parameters")
        };
        match table.keys().find(|name| is_stray(name.get_ref())) {
            Some(name) => {
                let message = format!("`{name}` must stand before the first `[table]`");
                Err(self.mistake(name.span(), message))
            }
            None => Ok(table),
        }
    }

    fn unknown(&self, what: &str, name: Spanned<&str>, valid: &[&str]) -> Mistake {
        let hint = match nearest(name.get_ref(), valid.iter().copied()) {
            Some(near) => format!("did you mean `{}`?", near.name),
            None => {
                let names: Vec<_> = valid.iter().map(|name| format!("`{name}`")).collect();
                format!("the {what}s are {}", words::join(&names, "and"))
            }
        };

        let message = format!("there is no {what} `{}`; {hint}", words::clip(name.get_ref()));
        self.mistake(name.span(), message)
    }

    fn mistake(&self, range: Range<usize>, message: impl Into<String>) -> Mistake {
        Mistake { span: self.file.span(range), message: message.into() }
    }
}
