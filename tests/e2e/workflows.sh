#!/usr/bin/env bash
# The workflows, the action and the examples in docs/ci.md are valid, and the action's scripts work.
source "$(dirname "$0")/support.bash"

snapshot source
echo '# The files are valid'
# As a local action, actionlint compares the examples' inputs with action.yml.
for number in 1 2; do
  example ci.md $number | sed 's|OWNER/orderlint@REVISION|./|' >source/.github/workflows/example-$number.yml
done
(cd source && expect 0 '' actionlint)
expect 0 ok check-jsonschema --builtin-schema vendor.github-actions source/action.yml
example ci.md 3 >gitlab-ci.yml
expect 0 ok check-jsonschema --builtin-schema vendor.gitlab-ci gitlab-ci.yml

action() {
  python3 "$root/tests/e2e/run_action.py" "$scratch/source" "$scratch/runner" "$@"
}
mkdir runner
git init --quiet workspace
cd workspace
mkdir templates
cp -r "$root/examples/ordered" templates/good
cp -r "$root/examples/broken" 'templates/not good'

echo '# The action builds itself'
expect 1 '::error file=templates/not good/main.tf,line=' action

echo '# Its inputs'
installed=binary=$ORDERLINT
expect 0 'in 1 template: no problems' action "$installed" paths=templates/good args=--strict
expect 1 'in 2 templates' action "$installed" paths=$'templates/good\n"templates/not good"'
expect 0 'in 2 templates' action "$installed" 'args=--allow cycle,unknown-selector --param "database=true"'
expect 1 'file=templates/not good/main.tf' action "$installed" working-directory=templates sarif-file=out/a.sarif
expect 0 templates/not%20good/main.tf jq '.runs[0].results[0].locations' templates/out/a.sarif
expect 2 '::error title=orderlint could not run::cannot check $(touch made)' action "$installed" 'paths="$(touch made)"'
[[ ! -e made ]] || fail 'an input was run as shell code'
