use std::path::Path;

use super::*;
use crate::source::Sources;

fn read(text: &[u8]) -> Result<Document, (String, String)> {
    let file = Sources::default().add(Path::new("a.tf"), Path::new("a.tf"), text.to_vec());
    parse_file(&file).map_err(|error| (file.text[error.span.range()].to_owned(), error.message))
}

#[test]
fn valid_forms_that_the_parser_rejects_are_read() {
    for text in [
        &b"\xEF\xBB\xBFa = 1"[..],
        b"a = { k = 1, k = 2\n k : 3 }",
        b"a = { for k in x ?\n y :\n z : k\n + 1 => !\n k }",
        b"a = [for\r\n k in x : k]\r\n",
        b"a = \"%{ if x &&\n y }z%{ endif }\"",
        b"a = <<E\nE x\nE \n",
        b"a = <<E\nE\n",
        b"a = { k = <<E\n  x\n  E\n  (l) = f(1)\n  -1 = 2 }",
        b"a = { x ? 1 : 2 = p::q::f(1), y == 1 : 3 } # caf\xe9",
        b"a = 1e999",
        b"a = b.0.1",
        b"a \"b\" c { d = { e = 1 } }",
    ] {
        assert_eq!(read(text).err(), None, "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn errors_name_their_cause_and_place() {
    for (text, place, message) in [
        (&b"a {\n  b = 1\n"[..], "{", "this block is never closed"),
        (b"a {\n  b = [1\n}", "[", "this `[` is never closed"),
        (b"a = \"b\nc = \"d\"", "\"", "this string is not closed on its line"),
        (b"a = <<-E\nb\n", "<<-E", "this heredoc is never closed"),
        (b"a = \"${b\"", "\"", "this string is not closed on its line"),
        (b"a = \"\\d\"", "\\", "this backslash starts no valid escape"),
        (b"a = \"%{ if b }\"", "%{ if b }", "this directive has no `%{ endif }`"),
        (b"a = 'b'", "'", "expected a value, found `'`"),
        (b"a = 1 +", "", "expected a value, found the end of the file"),
        (b"a = b.\nc\n", "", "expected a name after the dot, found the end of the line"),
        (b"a = 1\na = 2", "a", "`a` is set twice in this block"),
        (b"a = [b c]", "c", "did not expect a name here"),
        (b"a = { b }", "}", "expected `=` after the key, found `}`"),
        (b"a = f(b)\n  ? 1 : 2", "?", "expected an argument or a block, found `?`"),
        (b"a =\xC2\xA01", "\u{a0}", "expected a value, found a no-break space (U+00A0)"),
        (
            b"a = 1\rb = 2",
            "\r",
            "expected the end of the line, found a carriage return without a line feed",
        ),
        (b"<<<<<<< HEAD\n", "<<<<<<<", "the file has an unresolved merge conflict"),
        (b"a = \"caf\xe9\"", "?", "this byte is not UTF-8, the only encoding that Terraform reads"),
        (b"}", "}", "this bracket closes nothing"),
    ] {
        assert_eq!(
            read(text).err(),
            Some((place.into(), message.into())),
            "{}",
            String::from_utf8_lossy(text)
        );
    }
}

#[test]
fn spans_cover_what_was_written() {
    let text = "b \"c\" { a = x[\"é\"] + { k = 1 }.k * 2 }";
    let document = read(text.as_bytes()).unwrap();
    let block = &document.body.blocks[0];
    let ExprKind::Binary(_, operands) = &block.body.attributes[0].value.kind else {
        panic!("not a sum")
    };
    let spans =
        [block.header, block.body.attributes[0].name_span, operands[0].span, operands[1].span];
    assert_eq!(
        spans.map(|span| &text[span.range()]),
        ["b \"c\"", "a", "x[\"é\"]", "{ k = 1 }.k * 2"]
    );
}

#[test]
fn plain_lines_mean_what_the_parser_makes_of_them() {
    let values = "1|007|1.5|1e3|-1|true|null|true.x|nullable|a|a-b._c.d|a.0|a.|a..b|é|a.é|a b|a *|a ?|a ? b :|!|-|f::|a &&|a ==|a.*|= 1|\"\"|\"é\\n]\"|\
        \"$${a}\"|\"${a}\"|\"a\" \"b\"|\"a\".b|[]|<<E\n]\nE|<<-E\n  a\n  E  |<<E\nE";
    let places = [
        "x = @\n",
        "\tx\t=@ # note\r\n",
        "b {\n  w = f()\n  x = @\n  y = 1\n  c {\n    x = @\n  }\n  z = 2\n}\ny = 3\n",
    ];
    let faults =
        ["b { x = @\n}\n", "b {\n  x = @ }\n", "x = 1\nx = @\n", "w = @\nx = 1\ny\n", "x y = @\n"];
    let headers = "b|b \"c\"|b\"c\"\"\" |b c|b \"c d\"|b \"\\n\"|b \"${c}\"|b.c|b = |b {}";
    let bodies = [
        "{}",
        "{ }",
        "{ x = 1 }",
        "{\n}",
        "{\n\n  x = 1\n  c {}\n  # a comment\n} ",
        "{\n  x = 1\n  x = 1\n}",
        "{} {}",
    ];
    let blocks = headers
        .split('|')
        .flat_map(|header| bodies.map(|body| format!("{header} {body}\ny = f()\n")));
    let written = values
        .split('|')
        .flat_map(|value| places.iter().chain(&faults).map(|it| it.replace('@', value)));
    let cases = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata"))
        .into_iter()
        .flatten();
    let cases = cases.filter(|entry| {
        entry.file_type().is_file() && entry.path().extension() == Some("tf".as_ref())
    });
    for text in written
        .chain(blocks)
        .map(String::into_bytes)
        .chain(cases.map(|entry| std::fs::read(entry.path()).unwrap()))
    {
        assert_plain_lines_change_nothing(&Sources::default().add(
            Path::new("a.tf"),
            Path::new("a.tf"),
            text,
        ));
    }
}

#[test]
fn the_parser_is_spared_plain_lines() {
    let text = "a = 1\nb {\n  c = \"text\"\n  d = f(1)\n  e = var.x\n}\nf \"g\" {\n  h = true\n}\n";
    let Ok(masked) = mask::file(text) else { panic!("not valid") };
    let (abridged, lines) = plain::abridge(text, &masked);
    assert_eq!((abridged.matches('=').count(), lines.len()), (1, 4));
}

#[test]
fn an_error_at_the_end_of_an_expression_stays_inside_it() {
    for text in ["", "1 +"] {
        let file = Sources::default().add(Path::new("a"), Path::new("a"), text.into());
        let error = parse_expression(text, Placement::Exact(file.span(0..0))).unwrap_err();
        assert_eq!(error.span.range(), text.len()..text.len());
    }
}
