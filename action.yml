name: orderlint
description: Checks the script ordering rules of Coder templates, and annotates the faults.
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

    - name: Check the templates
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: |
        orderlint=${INPUT_BINARY:-$RUNNER_TEMP/orderlint/bin/orderlint}
        # xargs honours quotes, and expands nothing.
        printf '%s\n' "$INPUT_ARGS" -- "$INPUT_PATHS" | xargs printf '%s\0' >"$RUNNER_TEMP/orderlint-words"
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done <"$RUNNER_TEMP/orderlint-words"
        if [[ -n $INPUT_SARIF_FILE ]]; then
          mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
          # The run below says the same, and gives the status.
          "$orderlint" check --format sarif "${words[@]}" >"$INPUT_SARIF_FILE" 2>/dev/null || true
        fi
        "$orderlint" check --format github "${words[@]}"
