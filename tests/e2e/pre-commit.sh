#!/usr/bin/env bash
# Real pre-commit, set up from the docs, with the hooks installed from a local git URL.
source "$(dirname "$0")/support.bash"
export PRE_COMMIT_HOME=$scratch/pre-commit

snapshot source
# configure HOOK [N]: the first example in the docs, with its hook replaced by that of example N.
configure() {
  { example pre-commit.md 1 | sed '$d' && example pre-commit.md "${2:-1}" | sed -n '/- id:/,$p'; } |
    sed -e "s|https://example.com/OWNER/orderlint|file://$scratch/source|" \
      -e "s|REVISION|\"$(git -C "$scratch/source" rev-parse HEAD)\"|" \
      -e "s|id: orderlint\$|id: $1|" >.pre-commit-config.yaml
  git add .pre-commit-config.yaml
  git commit --quiet --no-verify --message configure
}
commit() {
  git add --all && git commit --message change
}
undo() {
  git reset --quiet --hard
}
script() {
  printf 'resource "coder_script" "%s" {\n  agent_id = %s\n  script = "true"\n  run_on_start = true\n}\n' "$1" "${2:-coder_agent.main.id}"
}
order() {
  printf 'data "coder_script_order" "o" {\n  rule {\n    run = %s\n    after = %s\n  }\n}\n' "$1" "$2"
}

# A commit that passes shows its warnings, and on a clean one the hook prints nothing.
shows_only_findings() {
  mkdir web/empty && touch web/empty/main.tf
  echo 'module "empty" { source = "./empty" }' >web/idle.tf
  order '["module.tools"]' '["module.empty"]' | sed 's/"o"/"idle"/' >>web/idle.tf
  expect 0 'warning[no-effect]' commit
  [[ $output == *Passed* && $output != *Checked* ]] || fail "a warning should pass, with no closing line: $output"

  git rm --quiet -r web/idle.tf web/empty
  echo '# changed' >>web/main.tf
  git add --all
  expect 0 Passed git commit --quiet --message change
  ! grep -vE '^(orderlint\.+Passed|- hook id: .*|- duration: .*|)$' <<<"$output" || fail 'the hook was not silent'
}

git init --quiet repository
cd repository
mkdir -p web api shared/tools
for template in web api; do
  printf 'resource "coder_agent" "main" {}\n' >$template/main.tf
  printf 'module "tools" {\n  source = "../shared/tools"\n  agent_id = coder_agent.main.id\n}\n' >>$template/main.tf
  script clone >$template/clone.tf
done
{ echo 'variable "agent_id" {}' && script tool var.agent_id; } >shared/tools/main.tf
echo '{"variable": {"first": {"default": "coder_script.clone"}}}' >web/variables.tf.json
order '["module.tools"]' '[var.first]' >web/order.tf
order '["module.tools"]' '[trimspace(file("../shared/first.txt"))]' >api/order.tf
echo coder_script.clone >shared/first.txt
git add --all

echo '# The hook that builds from source'
configure orderlint
pre-commit install --install-hooks
sed -i 's/"clone"/"checkout"/' web/clone.tf
expect 1 'error[unknown-selector]' commit
sed -i 's/clone/checkout/' web/variables.tf.json
expect 0 Passed commit
shows_only_findings

echo '# The hook that uses an installed binary'
mkdir "$scratch/bin"
ln -s "$ORDERLINT" "$scratch/bin/orderlint"
PATH=$scratch/bin:$PATH
configure orderlint-system
shows_only_findings

# From here on the program is never quiet, since its closing line says what was checked.
mkdir "$scratch/talking"
cat >"$scratch/talking/orderlint" <<END
#!/usr/bin/env bash
for argument; do [[ \$argument == --quiet ]] || kept+=("\$argument"); done
exec "$ORDERLINT" "\${kept[@]}"
END
chmod +x "$scratch/talking/orderlint"
PATH=$scratch/talking:$PATH

echo '# Each kind of file checks the templates that it affects, once'
sed -i 's/run_on_start/run_on_stop/' shared/tools/main.tf
sed -i '$a # changed' web/main.tf web/order.tf
git add --all
expect 0 'in 2 templates' pre-commit run --verbose
[[ $(grep -c '^Checked' <<<"$output") == 1 ]] || fail "the hook ran more than once: $output"
undo
sed -i '/run_on_start/d' shared/tools/main.tf
expect 1 'in 2 templates' commit && undo
echo coder_script.gone >shared/first.txt
expect 1 'in 1 template:' commit && undo
echo 'first = "coder_script.gone"' >web/terraform.tfvars
expect 1 'in 1 template:' commit && undo
echo 'nonsense = true' >.orderlint.toml
expect 1 nonsense commit && undo
git rm --quiet api/clone.tf
expect 1 'error[unknown-selector]' commit && undo
git rm --quiet api/clone.tf
echo '# changed' >>web/main.tf
expect 1 'api/order.tf' commit && undo

echo '# A fault elsewhere blocks nothing, and a file name is no command or option'
echo coder_script.gone >shared/first.txt
git commit --quiet --all --no-verify --message break
for name in graph --deny -x.txt 'notes é.md'; do
  echo text >"./$name"
  expect 0 Passed commit
done

echo '# With --since, an old finding goes through and a new one does not'
PATH=${PATH#*:}
echo '# changed' >>api/main.tf
expect 1 coder_script.gone commit && undo
configure orderlint-system 3
echo '# changed' >>api/main.tf
expect 0 Passed commit
git mv api service
expect 0 Passed commit
order '["module.tools"]' '["coder_script.lost"]' | sed 's/"o"/"new"/' >service/new.tf
expect 1 coder_script.lost commit
[[ $output != *coder_script.gone* ]] || fail "the old finding was shown: $output"
undo

echo '# The options in the docs'
configure orderlint-system 2
echo 'first = "coder_script.checkuot"' >web/terraform.tfvars
echo more >>./--deny
expect 1 'files were modified by this hook' commit
expect 0 Passed commit
grep -q 'coder_script.checkout' web/terraform.tfvars

echo "# A user's own arguments leave the hook that builds from source quiet"
configure orderlint 2
echo '# changed' >>web/main.tf
expect 0 Passed commit
[[ $output != *Checked* ]] || fail "the hook printed a closing line: $output"
