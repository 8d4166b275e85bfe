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

echo "# A comparison goes into the job's summary"
git add --all && git commit --quiet --message base
mkdir templates/new
cp -r templates/good/. templates/new
expect 1 'in 3 templates' action "$installed" compare=HEAD
expect 0 templates/new cat "$scratch/runner/summary"
expect 0 'no problems' action "$installed" compare=HEAD paths=templates/new
expect 1 'no problems' action "$installed" compare=HEAD paths=templates/new compare-args=--exit-code
expect 2 'no-such-revision' action "$installed" compare=no-such-revision

echo '# Old findings are left out, except from the SARIF report'
expect 0 'no new problems' action "$installed" since=HEAD sarif-file=all.sarif
expect 0 cycle jq '.runs[0].results[].ruleId' all.sarif
cp -r 'templates/not good' templates/worse
expect 1 'file=templates/worse/main.tf' action "$installed" since=HEAD
[[ $output != *'not good'* ]] || fail "an old finding was annotated: $output"

echo '# Modules are fetched only on request, and the cache is saved only if it has changed'
mkdir "$scratch/module"
printf 'variable "agent_id" {}\nresource "coder_script" "s" {\n  agent_id = var.agent_id\n  run_on_start = true\n}\n' \
  >"$scratch/module/main.tf"
mkdir "$scratch/served" fetching
tar --create --gzip --directory "$scratch/module" --file "$scratch/served/module.tar.gz" main.tf
python3 -u -m http.server --bind 127.0.0.1 --directory "$scratch/served" 0 >"$scratch/server.log" 2>&1 &
server=$!
trap 'kill "$server"; rm -rf "$scratch"' EXIT
until port=$(grep -oP 'port \K\d+' "$scratch/server.log"); do sleep 0.2; done
cat >fetching/main.tf <<END
resource "coder_agent" "main" {}
resource "coder_script" "last" {
  agent_id     = coder_agent.main.id
  run_on_start = true
}
module "first" {
  source   = "http://127.0.0.1:$port/module.tar.gz"
  agent_id = coder_agent.main.id
}
data "coder_script_order" "o" {
  rule {
    run   = ["coder_script.last"]
    after = ["module.first"]
  }
}
END
expect 0 'orderlint (unchecked)' action "$installed" paths=fetching
for _ in 1 2; do
  expect 0 'no problems found' action "$installed" paths=fetching fetch=true
  expect 0 1 grep -c fetched=true "$scratch/runner/output"
done
