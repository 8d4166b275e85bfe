# Neither hook filters by file name, since a template may read any file.
# pre-commit passes no deleted files, so `always_run` lets a commit of only deletions check every template.
# `verbose` shows warnings and notes on a commit that passes, and `--quiet` keeps a clean one silent.
# `check` and `--` keep a file called `graph` or `--fix` from being read as a command or an option.
- id: orderlint
  name: orderlint
  description: Checks the script ordering rules of Coder templates. Builds orderlint from source.
  language: rust
  entry: orderlint check --quiet
  args: ["--"]
  verbose: true
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: orderlint-system
  name: orderlint
  description: Checks the script ordering rules of Coder templates. Uses the orderlint on PATH.
  language: system
  entry: orderlint check --quiet
  args: ["--"]
  verbose: true
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
