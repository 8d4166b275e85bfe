//! The parts of an address as text, such as `module.a["x"].coder_script.b[0]`.

/// The block and the key of each step, such as `module.a` and `["x"]`. Without a key, that is empty.
pub(super) fn steps(mut address: &str) -> Vec<[&str; 2]> {
    let mut steps = Vec::new();
    while !address.is_empty() {
        let (block, rest) = address.split_at(top_block(address).len());
        let (key, rest) = rest.split_at(key_length(rest));
        steps.push([block, key]);
        address = rest.strip_prefix('.').unwrap_or_default();
    }
    steps
}

/// The script block, module call or agent of the template itself that an address starts with.
pub(super) fn top_block(address: &str) -> &str {
    let end = address.match_indices(['.', '[']).nth(1);
    end.map_or(address, |(at, _)| &address[..at])
}

pub(super) fn keyless(address: &str) -> String {
    steps(address).iter().map(|[block, _]| *block).collect::<Vec<_>>().join(".")
}

fn key_length(text: &str) -> usize {
    if !text.starts_with('[') {
        return 0;
    }

    let mut is_quoted = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b']' if !is_quoted => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[test]
fn a_key_may_hold_anything() {
    let address = r#"module.a["x\"].y"].coder_script.b[0]"#;
    assert_eq!(steps(address), [["module.a", r#"["x\"].y"]"#], ["coder_script.b", "[0]"]]);
    assert_eq!(keyless(address), "module.a.coder_script.b");
}
