# Neither hook filters by file name, since a template may read any file.
# pre-commit passes no deleted files, so `always_run` and `--with-deleted` let orderlint ask git for them.
# `verbose` shows warnings and notes on a commit that passes, and `--quiet` keeps a clean one silent.
# `check` and `--` keep a file called `graph` or `--fix` from being read as a command or an option.
- id: orderlint
  name: orderlint
  description: >-
    Checks that Coder templates will push, that their scripts will run, and that any ordering rules hold.
    Builds orderlint from source.
  language: rust
  entry: orderlint check --quiet --with-deleted
  args: ["--"]
  verbose: true
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: orderlint-system
  name: orderlint
  description: >-
    Checks that Coder templates will push, that their scripts will run, and that any ordering rules hold.
    Uses the orderlint on PATH.
  language: system
  entry: orderlint check --quiet --with-deleted
  args: ["--"]
  verbose: true
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
