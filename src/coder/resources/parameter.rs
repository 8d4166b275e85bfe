//! What the provider refuses in a `coder_parameter` when the import gives it no value.
//! <https://github.com/coder/terraform-provider-coder/blob/main/provider/parameter.go>

use regex_syntax::ast::{self, ErrorKind};
use rustc_hash::FxHashSet;

use super::{Argument, Block, Check, Judged, OLDEST, Stage, Verdict, known};
use crate::diagnostic::nearest;
use crate::diagnostic::words::{clip, join, quote, some_of};
use crate::eval::Scope;
use crate::syntax::{Call, Expr, ExprKind};
use crate::terraform::Version;

/// Older providers have no `form_type`, and take an empty default for none.
const STRICT: Version = Version::new(2, 4, 0);

/// In the provider's order. It stops at the first refusal, and so do we.
pub(super) const CHECKS: &[Check] = &[
    Check::since(OLDEST, Stage::Import, ephemeral),
    Check::since(STRICT, Stage::Import, form_type),
    Check::since(OLDEST, Stage::Import, options),
    Check::since(OLDEST, Stage::Import, |parameter| default(parameter, false)),
    Check::since(STRICT, Stage::Import, |parameter| default(parameter, true)),
    Check::since(OLDEST, Stage::Import, validation),
];

struct ValueType {
    name: &'static str,
    accepts: fn(&str) -> bool,
    /// Its form types without options, and with them.
    /// <https://github.com/coder/terraform-provider-coder/blob/main/provider/formtype.go>
    forms: [&'static [&'static str]; 2],
    /// The arguments of a `validation` that it can have, beside `error`.
    validations: &'static [&'static str],
}

const CHOICES: &[&str] = &["radio", "dropdown"];
const STRING: &ValueType = &TYPES[0];

const TYPES: &[ValueType] = &[
    ValueType {
        name: "string",
        accepts: |_| true,
        forms: [&["input", "textarea"], CHOICES],
        validations: &["regex"],
    },
    ValueType {
        name: "number",
        // Go also reads hexadecimal fractions.
        accepts: |text| text.parse::<f64>().is_ok() || text.to_lowercase().contains("0x"),
        forms: [&["input", "slider"], CHOICES],
        validations: &["min", "max", "monotonic"],
    },
    ValueType {
        name: "bool",
        accepts: |text| {
            "1 t T true True TRUE 0 f F false False FALSE".split(' ').any(|word| word == text)
        },
        forms: [&["checkbox", "switch"], CHOICES],
        validations: &[],
    },
    ValueType {
        name: "list(string)",
        accepts: |text| elements(text).is_some(),
        forms: [&["tag-select"], &["radio", "multi-select"]],
        validations: &[],
    },
];

/// Go reads `null` as an empty list, or as empty text.
fn elements(text: &str) -> Option<Vec<String>> {
    let list: Option<Vec<Option<String>>> = serde_json::from_str(text).ok()?;
    Some(list.into_iter().flatten().map(Option::unwrap_or_default).collect())
}

fn shown(text: &str) -> String {
    quote(&clip(text))
}

/// A type that the provider does not have is for `terraform validate` to report.
fn value_type(parameter: &Block) -> Judged<&'static ValueType> {
    let Some(name) = parameter.argument("type")?.text else { return Ok(STRING) };
    TYPES.iter().find(|kind| kind.name == name).ok_or(Verdict::Unknown)
}

fn is_multi_select(parameter: &Block) -> Judged<bool> {
    Ok(parameter.argument("form_type")?.or_empty() == "multi-select")
}

/// Whether the import gives it a value after all, since a flag or the settings have fixed one.
fn is_fixed(parameter: &Block) -> Judged<bool> {
    let fixed = &parameter.build.template.fixed_parameters;
    Ok(parameter.has_value
        || (!fixed.is_empty() && fixed.contains_key(parameter.argument("name")?.or_empty())))
}

fn ephemeral(parameter: &Block) -> Judged<()> {
    let (true, place) = parameter.flag("ephemeral")? else { return Ok(()) };
    if !parameter.flag("mutable")?.0 {
        return place.refuse("is ephemeral but not mutable", "add `mutable = true`");
    }
    if parameter.argument("default")?.text.is_none() {
        return place.refuse("is ephemeral but has no default", "add a `default`");
    }
    Ok(())
}

fn form_type(parameter: &Block) -> Judged<()> {
    let form = parameter.argument("form_type")?;
    let mut known_forms = TYPES.iter().flat_map(|kind| kind.forms).flatten();
    if !known_forms.any(|known| *known == form.or_empty()) {
        return Ok(());
    }

    let kind = value_type(parameter)?;
    let has_options = !parameter.nested("option", |_| Ok(()))?.is_empty();
    let allowed = kind.forms[usize::from(has_options)];
    if allowed.contains(&form.or_empty()) {
        return Ok(());
    }

    let (with, name) = (if has_options { "with" } else { "without" }, kind.name);
    let predicate =
        format!("is a {name} {with} options, and so cannot be a {}", shown(form.or_empty()));
    let allowed: Vec<String> = allowed.iter().map(|form| quote(form)).collect();
    form.place.refuse(predicate, format!("its `form_type` can be {}", join(&allowed, "or")))
}

fn options(parameter: &Block) -> Judged<()> {
    let values = parameter.nested("option", |option| option.argument("value"))?;
    distinct(&values, "value")?;

    let kind = if is_multi_select(parameter)? { STRING } else { value_type(parameter)? };
    for value in values.iter().filter(|value| value.text.is_some()) {
        has_type(value, "the option", kind)?;
    }
    distinct(&parameter.nested("option", |option| option.argument("name"))?, "name")
}

fn distinct(arguments: &[Argument], noun: &str) -> Judged<()> {
    let mut seen = FxHashSet::default();
    let mut given = arguments.iter().filter(|argument| argument.text.is_some());
    let Some(second) = given.find(|argument| !seen.insert(argument.or_empty())) else {
        return Ok(());
    };
    let predicate = format!("has two options with the {noun} {}", shown(second.or_empty()));
    second.place.refuse(predicate, format!("give each option its own `{noun}`"))
}

fn has_type(value: &Argument, what: &str, kind: &ValueType) -> Judged<()> {
    if (kind.accepts)(value.or_empty()) {
        return Ok(());
    }
    let help = match kind.name {
        "list(string)" => "write a list as `jsonencode([\"a\", \"b\"])`",
        _ => "correct the value, or the parameter's `type`",
    };
    let predicate = format!("has {what} {}, which is no {}", shown(value.or_empty()), kind.name);
    value.place.refuse(predicate, help)
}

/// Checks a default that is empty, or one that is not.
fn default(parameter: &Block, is_empty: bool) -> Judged<()> {
    let default = parameter.argument("default")?;
    let Some(text) = default.text.as_deref().filter(|text| text.is_empty() == is_empty) else {
        return Ok(());
    };
    if is_fixed(parameter)? {
        return Ok(());
    }
    has_type(&default, "the default", value_type(parameter)?)?;

    let options = parameter.nested("option", |option| option.argument("value"))?;
    let options: Vec<&str> = options.iter().map(Argument::or_empty).collect();
    let offered: FxHashSet<&str> = options.iter().copied().collect();
    let chosen = match is_multi_select(parameter)? {
        true => elements(text).unwrap_or_default(),
        false => vec![text.to_owned()],
    };
    let stray = chosen.iter().find(|value| !offered.contains(value.as_str()));
    let Some(stray) = stray.filter(|_| !options.is_empty()) else { return Ok(()) };

    let help = match nearest(stray, options.iter().copied()) {
        Some(near) => format!("did you mean {}?", shown(&near.name)),
        None => format!("their values are {}", some_of(options.iter().map(|value| shown(value)))),
    };
    let predicate = format!("has the default {}, which is none of its options", shown(stray));
    default.place.refuse(predicate, help)
}

fn validation(parameter: &Block) -> Judged<()> {
    let judge = |validation: &Block| {
        let kind = value_type(parameter)?;
        for name in ["min", "max", "monotonic", "regex"] {
            let argument = validation.argument(name)?;
            if !argument.or_empty().is_empty() && !kind.validations.contains(&name) {
                let predicate = format!("is a {}, and so cannot have a `{name}`", kind.name);
                return argument
                    .place
                    .refuse(predicate, "remove it, or set the parameter's `type`");
            }
        }
        is_well_formed(validation)?;
        if is_fixed(parameter)? { Ok(()) } else { admits_default(validation, parameter, kind) }
    };
    parameter.nested("validation", judge).map(drop)
}

fn is_well_formed(validation: &Block) -> Judged<()> {
    let monotonic = validation.argument("monotonic")?;
    if !matches!(monotonic.or_empty(), "" | "increasing" | "decreasing") {
        let predicate = format!("has `monotonic = {}`", shown(monotonic.or_empty()));
        return monotonic.place.refuse(predicate, "write \"increasing\" or \"decreasing\"");
    }

    let regex = validation.argument("regex")?;
    if regex.or_empty().is_empty() {
        return Ok(());
    }
    if let Some((fault, help)) = regex_fault(regex.or_empty()) {
        return regex.place.refuse(format!("has a `regex` that {fault}"), help);
    }
    if validation.argument("error")?.or_empty().is_empty() {
        let help = "add `error = \"...\"`, which says what is allowed";
        return regex.place.refuse("has a `regex` without an `error`", help);
    }
    Ok(())
}

/// What Go refuses too. It is more lenient with braces and brackets, and has `\Q` for quoting.
fn regex_fault(regex: &str) -> Option<(&'static str, &'static str)> {
    let error = ast::parse::Parser::new().parse(regex).err().filter(|_| !regex.contains(r"\Q"))?;
    let unclosed = ("has a bracket without its partner", "add the partner, or escape the bracket");
    match error.kind() {
        ErrorKind::UnsupportedLookAround => Some((
            "looks ahead or behind",
            "Go's regular expressions have no `(?=`, `(?!`, `(?<=` or `(?<!`",
        )),
        ErrorKind::RepetitionMissing if !regex.contains('{') && !regex.contains("(?") => {
            Some(("repeats nothing", "it is no glob: write `.*` for any text"))
        }
        ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened
            if regex.matches('[').count() == regex.matches(']').count() =>
        {
            Some(unclosed)
        }
        ErrorKind::ClassUnclosed if !regex.contains(']') => Some(unclosed),
        _ => None,
    }
}

/// The provider validates `""` in place of a default that is absent.
fn admits_default(validation: &Block, parameter: &Block, kind: &ValueType) -> Judged<()> {
    let default = parameter.argument("default")?;
    let text = default.or_empty();
    let bound = |name| Ok(validation.argument(name)?.or_empty().parse::<i64>().ok());

    let fault = match (kind.name, text.parse::<i64>()) {
        ("number", Err(_)) => "is no whole number".into(),
        ("number", Ok(number)) => match (bound("min")?, bound("max")?) {
            (Some(min), _) if number < min => format!("is below the `min` of {min}"),
            (_, Some(max)) if number > max => format!("is above the `max` of {max}"),
            _ => return Ok(()),
        },
        ("bool", _) if !matches!(text, "true" | "false") => "is not \"true\" or \"false\"".into(),
        ("string", _) if !matches_regex(validation, text)? => "does not match the `regex`".into(),
        _ if !(kind.accepts)(text) => format!("is no {}", kind.name),
        _ => return Ok(()),
    };

    let predicate = match default.text {
        Some(_) => format!("has the default {}, which {fault}", shown(text)),
        None => format!("has no default, so the import validates \"\", which {fault}"),
    };
    default.place.refuse(predicate, "give it a `default` that its `validation` allows")
}

/// Terraform's `regexall` reads a pattern as the provider does, and is held to the build's budget.
fn matches_regex(validation: &Block, text: &str) -> Judged<bool> {
    let Some(regex) = validation.argument("regex")?.text else { return Ok(true) };
    let span = validation.header;
    let arguments = [regex, text.into()].map(|text| Expr { span, kind: ExprKind::String(text) });
    let call = Call { name: "regexall".into(), arguments: arguments.into(), spreads: false };

    let call = Expr { span, kind: ExprKind::Call(Box::new(call)) };
    let found = known(validation.build.evaluator.evaluate(&Scope::CONSTANT, &call))?;
    Ok(!found.as_items().ok_or(Verdict::Unknown)?.is_empty())
}
