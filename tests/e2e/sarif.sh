#!/usr/bin/env bash
# The OASIS schema and an independent reader (Microsoft's sarif-tools) accept our SARIF.
source "$(dirname "$0")/support.bash"
: "${SARIF_SCHEMA:?set it to the SARIF 2.1.0 schema}"

# One of the schema's patterns has a stray bracket, which the default dialect refuses.
validate() {
  check-jsonschema --schemafile "$SARIF_SCHEMA" --regex-variant python --default-filetype json "$1"
}

# report NAME STATUS ARGUMENTS...
report() {
  local name=$1 wanted=$2 status=0
  shift 2
  "$ORDERLINT" --format sarif "$@" >"$name.sarif" 2>/dev/null || status=$?
  [[ $status == "$wanted" ]] || fail "$name exited with $status"
  expect 0 ok validate "$name.sarif"
}

git init --quiet .
cp -r "$root/testdata/cases/rules" rules
cp -r "$root/examples/broken" 'café #1 [x]'
report clean 0 "$root/examples/ordered"
report failed 2 absent
report faults 1 --advice

# The schema can fail.
jq '.runs[0].results[0].level = "fatal"' faults.sarif >invalid.json
expect 1 fatal validate invalid.json

# The reader finds the same faults, at the same lines, as our own JSON report has.
"$ORDERLINT" --format json --advice >faults.json || true
sarif csv --output faults.csv faults.sarif
python3 - <<'PYTHON'
import csv, json, urllib.parse

rows = csv.DictReader(open("faults.csv", encoding="utf-8"))
theirs = sorted((r["Code"], r["Severity"], urllib.parse.unquote(r["Location"]), int(r["Line"])) for r in rows)
found = json.load(open("faults.json", encoding="utf-8"))["diagnostics"]
ours = sorted((d["code"], d["severity"], d["file"], d["start"]["line"]) for d in found)
assert len(ours) > 50 and theirs == ours, set(theirs) ^ set(ours)
print(f"ok: the reader finds all {len(ours)} results")
PYTHON

# GitHub's limit, which the schema does not have.
expect 0 true jq --exit-status '.runs[0].tool.driver.rules | all(.fullDescription.text | length <= 1000)' faults.sarif
