name: orderlint
description: Checks that Coder templates will push and that their scripts will run in order, and annotates the faults.
branding:
  icon: list
  color: purple

inputs:
  paths:
    description: Folders or files to check, apart by white space. Quote one that has a space.
    default: .
  args:
    description: More options for `orderlint check`, such as `--strict`. Quote a value that has a space.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  sarif-file:
    description: Also write a SARIF report to this file, relative to the working directory.
    default: ""
  fetch:
    description: >-
      Set it to `true` to download the modules that the templates call, and to cache them between runs. This contacts
      whichever hosts the templates name.
    default: "false"
  since:
    description: >-
      A git revision, such as the base commit of a pull request. Findings that it has too are left out of the
      annotations and the status. The checkout must have that revision.
    default: ""
  compare:
    description: >-
      A git revision, such as the base commit of a pull request. What has changed in the order since then goes into
      the job's summary. The checkout must have that revision.
    default: ""
  compare-args:
    description: More options for `orderlint compare`, such as `--exit-code` or `--var-file FILE`.
    default: ""
  binary:
    description: An installed orderlint to run. Without one, the action builds its own source with cargo.
    default: ""

# Inputs reach the scripts only through `env`, so they are never read as shell code.
runs:
  using: composite
  steps:
    - id: source
      name: Name the source
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src -type f -exec cksum {} + | LC_ALL=C sort | git hash-object --stdin)
        echo "key=orderlint-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"

    - id: cache
      name: Restore an earlier build
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/orderlint

    - name: Build orderlint
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Outside the workspace, so that the checked repository's cargo and toolchain settings do not apply.
      run: |
        cd "$RUNNER_TEMP"
        cargo install --locked --force --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/orderlint"

    # Before the check, since a job that fails saves no cache at its end.
    - name: Keep the build
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/orderlint

    # A cache is never overwritten, so each run saves its own and starts from the newest.
    - name: Restore fetched modules
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@v5
      with:
        key: orderlint-modules-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: orderlint-modules-${{ runner.os }}-
        path: ${{ runner.temp }}/orderlint-modules

    - id: check
      name: Check the templates
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_COMPARE: ${{ inputs.compare }}
        INPUT_COMPARE_ARGS: ${{ inputs.compare-args }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: |
        orderlint=${INPUT_BINARY:-$RUNNER_TEMP/orderlint/bin/orderlint}
        status=0

        # Splits its arguments into `words`. xargs honours quotes, and expands nothing.
        split() {
          printf '%s\n' "$@" | xargs printf '%s\0' >"$RUNNER_TEMP/orderlint-words"
          words=()
          while IFS= read -r -d '' word; do words+=("$word"); done <"$RUNNER_TEMP/orderlint-words"
        }

        fetch=
        if [[ $INPUT_FETCH == true ]]; then
          export ORDERLINT_CACHE_DIR=$RUNNER_TEMP/orderlint-modules
          mkdir -p "$ORDERLINT_CACHE_DIR"
          touch "$RUNNER_TEMP/orderlint-started"
          fetch=--fetch
        fi

        split "$fetch" "$INPUT_ARGS" -- "$INPUT_PATHS"
        if [[ -n $INPUT_SARIF_FILE ]]; then
          mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
          # Code scanning would take a finding that is left out for fixed. The run below gives the status.
          "$orderlint" check --format sarif "${words[@]}" >"$INPUT_SARIF_FILE" 2>/dev/null || true
        fi
        "$orderlint" check --format github ${INPUT_SINCE:+"--since=$INPUT_SINCE"} "${words[@]}" || status=$?

        # A reviewer wants the comparison also when the check has failed.
        if [[ -n $INPUT_COMPARE ]]; then
          split "$fetch" "$INPUT_COMPARE_ARGS" --
          options=("${words[@]}")
          split "${INPUT_PATHS:-.}"
          "$orderlint" compare --format markdown "${options[@]}" "$INPUT_COMPARE" "${words[@]}" \
            >>"$GITHUB_STEP_SUMMARY" || status=$((status > $? ? status : $?))
        fi

        if [[ -n $fetch && -n $(find "$ORDERLINT_CACHE_DIR" -type f -newer "$RUNNER_TEMP/orderlint-started") ]]; then
          echo "fetched=true" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"

    - name: Keep fetched modules
      if: ${{ !cancelled() && steps.check.outputs.fetched == 'true' }}
      uses: actions/cache/save@v5
      with:
        key: orderlint-modules-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        path: ${{ runner.temp }}/orderlint-modules
