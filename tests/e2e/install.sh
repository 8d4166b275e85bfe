#!/usr/bin/env bash
# Outside the checkout, orderlint works when installed from the crate, from a git URL and from the wheel.
source "$(dirname "$0")/support.bash"

snapshot source
cp -r source/examples .
works() {
  expect 0 'no problems found' "$1" --strict examples/ordered
  expect 1 'error[cycle]' "$1" examples/broken
  expect 0 'Fix:' "$1" explain cycle
}
is_alone() {
  [[ $(ls "$1") == orderlint ]] || fail "more than orderlint was installed: $(ls "$1")"
}

echo '# The crate'
cargo package --quiet --locked --no-verify --manifest-path source/Cargo.toml --target-dir packaged
mkdir crate
# With the crate's own, old file times, cargo would take an earlier build for this one.
tar --extract --touch --strip-components 1 --file packaged/package/orderlint-*.crate --directory crate
ls crate/{LICENSE-APACHE,LICENSE-MIT,README.md,man/orderlint.1,completions/orderlint.bash} >/dev/null
cargo install --quiet --locked --path crate --root from-crate
is_alone from-crate/bin
works from-crate/bin/orderlint

echo '# A git URL'
cargo install --quiet --locked --git "file://$scratch/source" orderlint --root from-git
is_alone from-git/bin
works from-git/bin/orderlint

echo '# The wheel'
(cd source && touch src/lib.rs && maturin build --quiet --release --out ../dist)
python3 -m pip install --quiet --no-index --root-user-action ignore --target from-wheel dist/orderlint-*.whl
is_alone from-wheel/bin
works from-wheel/bin/orderlint

echo '# The release archive'
python3 source/tools/release/archive.py linux dist/orderlint-*.whl archives
mkdir unpacked
tar --extract --strip-components 1 --file archives/orderlint-*-linux.tar.gz --directory unpacked
ls unpacked/{LICENSE-APACHE,LICENSE-MIT,man/orderlint.1,completions/_orderlint} >/dev/null
works unpacked/orderlint
