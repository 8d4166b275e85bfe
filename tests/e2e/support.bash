# Shared by the scripts here. Each runs in a scratch folder, with ORDERLINT set to a built binary: see .ci/run.
set -euo pipefail

: "${ORDERLINT:?set it to the orderlint binary}"
ORDERLINT=$(realpath "$ORDERLINT")
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The builds from source test packaging, not speed, so they share their dependencies and are not optimised.
export CARGO_TARGET_DIR=$root/target/e2e
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
export ORDERLINT_CACHE_DIR=$scratch/modules
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS TEXT COMMAND...: the command exits with STATUS and prints TEXT. Its output is kept in $output.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$wanted" && $output == *"$text"* ]] ||
    fail "'$*' should exit with $wanted and print '$text', but it exited with $status and printed:"$'\n'"$output"
  echo "ok: $*"
}

# snapshot FOLDER: a git repository of the project as it stands, with changes that are not committed yet.
snapshot() {
  git init --quiet "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar --directory "$root" --create --null --ignore-failed-read --files-from - |
    tar --directory "$1" --extract --touch
  git -C "$1" add --all
  git -C "$1" commit --quiet --message snapshot
}

# example PAGE N: the Nth YAML example of a page in docs/.
example() {
  awk -v wanted="$2" '/^```/ { inside = $0 == "```yaml" && ++seen == wanted; next } inside' "$root/docs/$1" | grep .
}
