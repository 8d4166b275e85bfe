//! Whether each text in the tables is valid is what `terraform fmt` says of it.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::source::Sources;

fn file(text: impl AsRef<[u8]>) -> Arc<SourceFile> {
    Sources::default().add(Path::new("a.tf"), Path::new("a.tf"), text.as_ref().to_vec())
}

/// The text that the error points at, and its message.
fn error(text: impl AsRef<[u8]>) -> Option<(String, String)> {
    let file = file(text);
    let error = parse_file(&file).err()?;
    Some((file.text[error.span.range()].to_owned(), error.message))
}

fn leniently(file: &SourceFile) -> Document {
    parse_leniently(file, |line| matches!(line, Opening::Block { kind: "top", .. }))
}

#[test]
fn valid_forms_are_read() {
    let values = [
        "{ k = 1, k = 2\n k : 3 }",
        "{ for k in x ?\n y :\n z : k\n + 1 => !\n k }",
        "[for\r\n k in x : k]",
        "\"%{ if x &&\n y }z%{ endif }\"",
        "<<E\nE x\nE ",
        "<<E\nE",
        "<<E\r\nx\r\nE\r",
        "{ k = <<E\n  x\n  E\n  (l) = f(1)\n  -1 = 2 }",
        "{ x ? 1 : 2 = p::q::f(1), y == 1 : 3 }",
        "1e999",
        "1.e3",
        "1 .0",
        "b.01",
        "b.0 .1",
        "b.1e0",
        "b.*[0].*.c",
        "b[*].*.c",
        "x[ * ]",
        "x. *",
        "(x\n.\ny)",
        "--1",
        "!-!1",
        "x -y",
        "<<-E-F\nx\nE-F",
        "<<E\n${1}E\nE",
        "<<E\n${<<F\nE\nF\n}\nE",
        "\"${<<E\nx\nE\n}\"",
        "[<<E\nx\nE\n,1]",
        "true.x",
        "true(1)",
        "for",
        "[(for)]",
        "x[for]",
        "{a = 1, for = 1}",
        "[for in in in : in if if]",
        "{for x, x in y : x => 1...if 1}",
        "f(1...)",
        "f(a.0...)",
        "f(a, )",
        "(f\n(1))",
        "p :: f(1)",
        "1 /*\n*/ + 2",
        "café2",
        "x·y",
        "x‿y",
        "日本.語1",
        "नमस्ते",
        "\"${~1~}\"",
        "\"%{if(a)}%{endif}\"",
        "\"$$${\"",
        "\"${#a\n1}\"",
        "\"${{a=1}}\"",
    ];
    for value in values {
        assert_eq!(error(format!("a = {value}\n")), None, "{value}");
    }

    for text in [
        &b"\xEF\xBB\xBFa = 1"[..],
        b"a = 1 # caf\xe9",
        b"a \"b\" c { d = { e = 1 } }",
        b"b { a = {\nx = 1\n} }",
        b"b \"$${x}\" { # c\n}",
    ] {
        assert_eq!(error(text), None, "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn invalid_forms_are_refused() {
    let values = [
        "b.0.1",
        "b.*.*",
        "b.*.c.*",
        "1.",
        "1..2",
        "1e3e4",
        "0x1",
        ".5",
        "\"x\ry\"",
        "<<E\nx\ry\nE",
        "<<1\nx\n1",
        "<<E \nx\nE",
        "[for]",
        "{for = 1}",
        "x[for x in y : z]",
        "[for x in y : x...]",
        "[for x in y : x => x]",
        "{for x in y : x}",
        "f(a...,)",
        "f(...)",
        "f(,)",
        "[,]",
        "[*]",
        "p::f",
        "a.b(1)",
        "(1)(2)",
        "()",
        "(1,)",
        "x[]",
        "x[1,]",
        "+1",
        "1 & 2",
        "1 ** 2",
        "1,",
        "{a}",
        "{a=1,,}",
        "{a=1\n,b=2}",
        "{a\n=1}",
        "{a=\n1}",
        "{a=1 b=2}",
        "x²",
        "\"${}\"",
        "\"${ ~1}\"",
        "\"${1,}\"",
        "\"${a:b}\"",
        "\"%{if a}%{else}%{else}%{endif}\"",
        "\"%{if a}%{endif x}\"",
        "\"%{for in b}%{endfor}\"",
        "\"\\ud800\"",
    ];
    for value in values {
        assert!(error(format!("a = {value}\n")).is_some(), "{value}");
    }

    let files = [
        "a\n= 1",
        "a.b = 1",
        "\"a\" = 1",
        "b { a = 1\n}",
        "b {\na = 1 }",
        "b { c {} }",
        "b {\nc {} }",
        "b\n{}",
        "b {} c {}",
        "b \"${x}\" {}",
        "b \"\\q\" {}",
        "b 1 {}",
        "a = 1 /*/",
    ];
    for text in files {
        assert!(error(text).is_some(), "{text}");
    }
}

#[test]
fn errors_say_what_is_missing_and_where() {
    for (text, place, message) in [
        (&b"a {\n  b = 1\n"[..], "{", "this `{` is never closed"),
        (b"a {\n  b = [1\n}", "[", "this `[` is never closed"),
        (b"a = f(1,\nb = 2", "(", "this `(` is never closed"),
        (b"a = \"b\nc = \"d\"", "\"", "this string is not closed on its line"),
        (b"a = <<-E\nb\n", "<<-E", "this heredoc is never closed"),
        (b"a = <<E \nE\n", "<<", "a heredoc's marker must be a name, and must end its line"),
        (b"a = \"${b\"", "${", "this interpolation is never closed"),
        (b"a {\nb = <<E\n${#c[@]}\nE\n}\n", "${", "this interpolation is never closed"),
        (b"a = \"${B:-c}\"", ":", "expected `}`, found `:`"),
        (b"a = \"\\d\"", "\\", "this backslash starts no valid escape"),
        (b"a = \"%{ if b }\"", "%{ if b }", "this directive has no `%{ endif }`"),
        (b"a = 'b'", "'", "expected a value, found `'`"),
        (b"a = 1 +", "", "expected a value, found the end of the file"),
        (b"a = 1.2.3", "1.2.3", "this is not a number"),
        (b"a = b ? c\n", "", "expected `:` and a second result, found the end of the line"),
        (b"a = [b ? c]", "]", "expected `:`, found `]`"),
        (b"a = {for b in c : b}", "}", "expected `=>`, found `}`"),
        (b"a = b.\nc\n", "", "expected a name after the dot, found the end of the line"),
        (b"a = 1\na = 2", "a", "`a` is set twice in this block"),
        (b"a = [b cd]", "cd", "expected a comma or `]`, found a name"),
        (b"a = { b }", "}", "expected `=` after the key, found `}`"),
        (b"a = f(b)\n  ? 1 : 2", "?", "expected an argument or a block, found `?`"),
        (b"a =\xC2\xA01", "\u{a0}", "expected a value, found a no-break space (U+00A0)"),
        (b"a = \"caf\xe9\"", "?", "this byte is not UTF-8, the only encoding that Terraform reads"),
        (b"}", "}", "this bracket closes nothing"),
    ] {
        let expected = Some((place.into(), message.into()));
        assert_eq!(error(text), expected, "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn the_brace_that_lacks_its_partner_is_told_by_indentation() {
    let file = file("a {\n  b {\n    c = 1\n  d {\n  }\n}\n");
    let error = parse_file(&file).unwrap_err();
    assert_eq!(file.position(error.span.start).line, 2);
}

#[test]
fn spans_cover_what_was_written() {
    let text = "b \"c\" { a = x.y[\"é\"] . z - { k = 1 }.k * 2 }";
    let document = parse_file(&file(text)).unwrap();
    let block = &document.body.blocks[0];
    let argument = &block.body.attributes[0];
    let ExprKind::Binary(_, operands) = &argument.value.kind else { panic!("not a difference") };

    let steps = operands[0].as_reference().unwrap().steps.iter().map(|step| step.span);
    let spans = [block.header, argument.name_span, operands[0].span, operands[1].span];
    let written: Vec<_> = spans.into_iter().chain(steps).map(|span| &text[span.range()]).collect();
    assert_eq!(
        written,
        ["b \"c\"", "a", "x.y[\"é\"] . z", "{ k = 1 }.k * 2", ".y", "[\"é\"]", ". z"]
    );
}

#[test]
fn an_error_at_the_end_of_an_expression_stays_inside_it() {
    for text in ["", "1 +"] {
        let error = parse_expression(text, Placement::Exact(file(text).span(0..0))).unwrap_err();
        assert_eq!(error.span.range(), text.len()..text.len());
    }
}

#[test]
fn operations_cannot_be_piled_up_through_strings() {
    let chain = " + 1".repeat(100);
    let nested = (0..3).fold("1".to_owned(), |inner, _| format!("\"${{{inner}{chain}}}\""));
    assert!(parse_file(&file(format!("a = {nested}"))).unwrap_err().is_limit);
}

#[test]
fn reading_goes_on_at_the_next_block_whatever_is_left_open() {
    for broken in
        ["x = [1\n}", "x = \"${y\n}", "x = <<E\n}", "/* x\n}", "x {\n}", "}\n}", "x = \"\n}"]
    {
        let file = file(format!("top \"a\" {{}}\ntop \"b\" {{\n{broken}\ntop \"c\" {{\n}}\n"));
        let document = leniently(&file);

        let read: Vec<_> = document.body.blocks.iter().map(|block| &block.labels[0]).collect();
        assert_eq!(read, ["a", "c"], "{broken}");
        assert_eq!(document.broken.len(), 1, "{broken}");
    }
}

#[test]
fn a_broken_item_costs_an_editor_only_itself() {
    let document = leniently(&file("top {\n  a = 1\n  b = [\"x\n  c {\n    d = 1\n  }\n  e = 3"));
    let body = &document.broken[0].remains.as_ref().unwrap().body;

    let names: Vec<_> = body.attributes.iter().map(|argument| &argument.name).collect();
    assert_eq!(names, ["a", "e"]);
    assert_eq!(body.blocks[0].kind, "c");
}

proptest! {
    #[test]
    fn any_text_is_read_or_refused_at_a_real_place(
        text in r#"(\ntop \{|\na = |<<E\n|\nE\n|\$\{|for |/\*|[]"\[{}()\\~#%.,:?=é1a \r\n-]){0,40}"#
    ) {
        let file = file(&text);
        let document = leniently(&file);
        prop_assert_eq!(document.broken.is_empty(), parse_file(&file).is_ok());

        let start = Placement::Exact(file.span(0..0));
        let embedded = [parse_expression(&text, start), parse_template(&text, start)];
        let errors = embedded.iter().filter_map(|parsed| parsed.as_ref().err());
        for error in errors.chain(document.broken.iter().map(|part| &part.error)) {
            prop_assert!(text.get(error.span.range()).is_some());
        }
    }
}
