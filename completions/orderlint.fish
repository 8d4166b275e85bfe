# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_orderlint_global_optspecs
    string join \n format= q/quiet no-explore strict allow= deny= advice fix diff unsafe-fixes stdin-filename= var= var-file= param= module-path= fetch build= color= h/help V/version
end

function __fish_orderlint_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_orderlint_global_optspecs) -- $cmd 2>/dev/null
    or return 0
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_orderlint_using_subcommand
    set -l cmd (__fish_orderlint_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c orderlint -n "__fish_orderlint_needs_command" -l format -d 'How to print the report' -r -f -a "human\t''
concise\t''
json\t''
sarif\t''
github\t''
gitlab\t''"
complete -c orderlint -n "__fish_orderlint_needs_command" -l allow -d 'Hide a code' -r -f -a "missing-rule\t''
missing-argument\t''
unknown-argument\t''
invalid-type\t''
empty-selector-list\t''
empty-selector\t''
invalid-requires\t''
invalid-phase\t''
unknown-at-plan\t''
invalid-selector\t''
unknown-selector\t''
unknown-instance\t''
unorderable-script\t''
phase-mismatch\t''
mixed-phase\t''
mixed-phase-module\t''
phase-filtered\t''
self-dependency\t''
conflicting-requires\t''
cycle\t''
too-many-dependencies\t''
unresolved-runtime\t''
cross-runtime\t''
syntax-error\t''
unreadable\t''
module-recursion\t''
invalid-expression\t''
provider-too-old\t''
invalid-script\t''
limit-exceeded\t''
draft-syntax\t''
invalid-state\t''
no-effect\t''
unused-ignore\t''
sync-deadlock\t''
sync-unknown-unit\t''
sync-never-completes\t''
sync-shared-unit\t''
sync-invalid-call\t''
sync-idle-want\t''
never-ends\t''
background-output\t''
poll-deadlock\t''
unchecked\t''
missing-order\t''
lock-contention\t''
prefer-rule\t''
no-timeout\t''
delays-login\t''
grace-period\t''
implicit-phase\t''"
complete -c orderlint -n "__fish_orderlint_needs_command" -l deny -d 'Make a code an error' -r -f -a "missing-rule\t''
missing-argument\t''
unknown-argument\t''
invalid-type\t''
empty-selector-list\t''
empty-selector\t''
invalid-requires\t''
invalid-phase\t''
unknown-at-plan\t''
invalid-selector\t''
unknown-selector\t''
unknown-instance\t''
unorderable-script\t''
phase-mismatch\t''
mixed-phase\t''
mixed-phase-module\t''
phase-filtered\t''
self-dependency\t''
conflicting-requires\t''
cycle\t''
too-many-dependencies\t''
unresolved-runtime\t''
cross-runtime\t''
syntax-error\t''
unreadable\t''
module-recursion\t''
invalid-expression\t''
provider-too-old\t''
invalid-script\t''
limit-exceeded\t''
draft-syntax\t''
invalid-state\t''
no-effect\t''
unused-ignore\t''
sync-deadlock\t''
sync-unknown-unit\t''
sync-never-completes\t''
sync-shared-unit\t''
sync-invalid-call\t''
sync-idle-want\t''
never-ends\t''
background-output\t''
poll-deadlock\t''
unchecked\t''
missing-order\t''
lock-contention\t''
prefer-rule\t''
no-timeout\t''
delays-login\t''
grace-period\t''
implicit-phase\t''"
complete -c orderlint -n "__fish_orderlint_needs_command" -l stdin-filename -d 'Check the templates of FILE, reading its content from standard input. With --fix, print the fixed text' -r -F
complete -c orderlint -n "__fish_orderlint_needs_command" -l var -d 'Set a variable, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_needs_command" -l var-file -d 'Read variables from a tfvars, JSON or YAML file' -r -F
complete -c orderlint -n "__fish_orderlint_needs_command" -l param -d 'Set a coder_parameter by its `name`, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_needs_command" -l module-path -d 'Read the modules whose source starts with PREFIX from DIR' -r
complete -c orderlint -n "__fish_orderlint_needs_command" -l build -d 'Look at one kind of build only' -r -f -a "start\t''
stop\t''
prebuild\t''"
complete -c orderlint -n "__fish_orderlint_needs_command" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_needs_command" -s q -l quiet -d 'Print the findings and no closing line, and so nothing if all is well'
complete -c orderlint -n "__fish_orderlint_needs_command" -l no-explore -d 'Check one build, and do not try other values'
complete -c orderlint -n "__fish_orderlint_needs_command" -l strict -d 'Exit with 1 for warnings too'
complete -c orderlint -n "__fish_orderlint_needs_command" -l advice -d 'Also look for scripts that race, or that could start or stop badly'
complete -c orderlint -n "__fish_orderlint_needs_command" -l fix -d 'Make the safe fixes, and report the rest'
complete -c orderlint -n "__fish_orderlint_needs_command" -l diff -d 'Print the fixes as a diff and write nothing. Exit with 1 if there are any'
complete -c orderlint -n "__fish_orderlint_needs_command" -l unsafe-fixes -d 'Also take the fixes that need a review, such as those that write rules'
complete -c orderlint -n "__fish_orderlint_needs_command" -l fetch -d 'First download the modules that the templates call, from the hosts that they name'
complete -c orderlint -n "__fish_orderlint_needs_command" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_needs_command" -s V -l version -d 'Print version'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "check" -d 'Check templates (the default command)'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "fetch" -d 'Download the modules that templates call, so that later runs can check them offline'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "compare" -d 'Show what a change does to the order'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "graph" -d 'Show what waits for what in one start'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "why" -d 'Show by which rules one script or module waits for another'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "explain" -d 'Say what a code means and how to fix it, or list the codes'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "lsp" -d 'Run the language server for an editor'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "completions" -d 'Print a completion script for a shell'
complete -c orderlint -n "__fish_orderlint_needs_command" -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l format -d 'How to print the report' -r -f -a "human\t''
concise\t''
json\t''
sarif\t''
github\t''
gitlab\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l allow -d 'Hide a code' -r -f -a "missing-rule\t''
missing-argument\t''
unknown-argument\t''
invalid-type\t''
empty-selector-list\t''
empty-selector\t''
invalid-requires\t''
invalid-phase\t''
unknown-at-plan\t''
invalid-selector\t''
unknown-selector\t''
unknown-instance\t''
unorderable-script\t''
phase-mismatch\t''
mixed-phase\t''
mixed-phase-module\t''
phase-filtered\t''
self-dependency\t''
conflicting-requires\t''
cycle\t''
too-many-dependencies\t''
unresolved-runtime\t''
cross-runtime\t''
syntax-error\t''
unreadable\t''
module-recursion\t''
invalid-expression\t''
provider-too-old\t''
invalid-script\t''
limit-exceeded\t''
draft-syntax\t''
invalid-state\t''
no-effect\t''
unused-ignore\t''
sync-deadlock\t''
sync-unknown-unit\t''
sync-never-completes\t''
sync-shared-unit\t''
sync-invalid-call\t''
sync-idle-want\t''
never-ends\t''
background-output\t''
poll-deadlock\t''
unchecked\t''
missing-order\t''
lock-contention\t''
prefer-rule\t''
no-timeout\t''
delays-login\t''
grace-period\t''
implicit-phase\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l deny -d 'Make a code an error' -r -f -a "missing-rule\t''
missing-argument\t''
unknown-argument\t''
invalid-type\t''
empty-selector-list\t''
empty-selector\t''
invalid-requires\t''
invalid-phase\t''
unknown-at-plan\t''
invalid-selector\t''
unknown-selector\t''
unknown-instance\t''
unorderable-script\t''
phase-mismatch\t''
mixed-phase\t''
mixed-phase-module\t''
phase-filtered\t''
self-dependency\t''
conflicting-requires\t''
cycle\t''
too-many-dependencies\t''
unresolved-runtime\t''
cross-runtime\t''
syntax-error\t''
unreadable\t''
module-recursion\t''
invalid-expression\t''
provider-too-old\t''
invalid-script\t''
limit-exceeded\t''
draft-syntax\t''
invalid-state\t''
no-effect\t''
unused-ignore\t''
sync-deadlock\t''
sync-unknown-unit\t''
sync-never-completes\t''
sync-shared-unit\t''
sync-invalid-call\t''
sync-idle-want\t''
never-ends\t''
background-output\t''
poll-deadlock\t''
unchecked\t''
missing-order\t''
lock-contention\t''
prefer-rule\t''
no-timeout\t''
delays-login\t''
grace-period\t''
implicit-phase\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l stdin-filename -d 'Check the templates of FILE, reading its content from standard input. With --fix, print the fixed text' -r -F
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l var -d 'Set a variable, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l var-file -d 'Read variables from a tfvars, JSON or YAML file' -r -F
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l param -d 'Set a coder_parameter by its `name`, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l module-path -d 'Read the modules whose source starts with PREFIX from DIR' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l build -d 'Look at one kind of build only' -r -f -a "start\t''
stop\t''
prebuild\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -s q -l quiet -d 'Print the findings and no closing line, and so nothing if all is well'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l no-explore -d 'Check one build, and do not try other values'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l strict -d 'Exit with 1 for warnings too'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l advice -d 'Also look for scripts that race, or that could start or stop badly'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l fix -d 'Make the safe fixes, and report the rest'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l diff -d 'Print the fixes as a diff and write nothing. Exit with 1 if there are any'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l unsafe-fixes -d 'Also take the fixes that need a review, such as those that write rules'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -l fetch -d 'First download the modules that the templates call, from the hosts that they name'
complete -c orderlint -n "__fish_orderlint_using_subcommand check" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l var -d 'Set a variable, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l var-file -d 'Read variables from a tfvars, JSON or YAML file' -r -F
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l param -d 'Set a coder_parameter by its `name`, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l module-path -d 'Read the modules whose source starts with PREFIX from DIR' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l build -d 'Look at one kind of build only' -r -f -a "start\t''
stop\t''
prebuild\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -s q -l quiet -d 'Print only what fails'
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -l fetch -d 'First download the modules that the templates call, from the hosts that they name'
complete -c orderlint -n "__fish_orderlint_using_subcommand fetch" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l format -d 'How to print the changes' -r -f -a "text\t''
markdown\t''
json\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l var -d 'Set a variable, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l var-file -d 'Read variables from a tfvars, JSON or YAML file' -r -F
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l param -d 'Set a coder_parameter by its `name`, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l module-path -d 'Read the modules whose source starts with PREFIX from DIR' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l build -d 'Look at one kind of build only' -r -f -a "start\t''
stop\t''
prebuild\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l exit-code -d 'Exit with 1 if the order has changed'
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -l fetch -d 'First download the modules that the templates call, from the hosts that they name'
complete -c orderlint -n "__fish_orderlint_using_subcommand compare" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l format -d 'How to show the graph' -r -f -a "text\t''
json\t''
dot\t''
mermaid\t''
svg\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l fail -d 'Show what is skipped and what still runs if this script, block or module fails' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l var -d 'Set a variable, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l var-file -d 'Read variables from a tfvars, JSON or YAML file' -r -F
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l param -d 'Set a coder_parameter by its `name`, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l module-path -d 'Read the modules whose source starts with PREFIX from DIR' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l build -d 'Look at one kind of build only' -r -f -a "start\t''
stop\t''
prebuild\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l advice -d 'Also draw the waits that scripts seem to lack'
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -l fetch -d 'First download the modules that the templates call, from the hosts that they name'
complete -c orderlint -n "__fish_orderlint_using_subcommand graph" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l var -d 'Set a variable, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l var-file -d 'Read variables from a tfvars, JSON or YAML file' -r -F
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l param -d 'Set a coder_parameter by its `name`, and do not try others for it' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l module-path -d 'Read the modules whose source starts with PREFIX from DIR' -r
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l build -d 'Look at one kind of build only' -r -f -a "start\t''
stop\t''
prebuild\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -l fetch -d 'First download the modules that the templates call, from the hosts that they name'
complete -c orderlint -n "__fish_orderlint_using_subcommand why" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand explain" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand explain" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand lsp" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand lsp" -l stdio -d 'Talk over standard input and output, which is the only way. Some editors always pass it'
complete -c orderlint -n "__fish_orderlint_using_subcommand lsp" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand completions" -l color -d 'When to use colour. `auto` follows the terminal and NO_COLOR' -r -f -a "auto\t''
always\t''
never\t''"
complete -c orderlint -n "__fish_orderlint_using_subcommand completions" -s h -l help -d 'Print help'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "check" -d 'Check templates (the default command)'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "fetch" -d 'Download the modules that templates call, so that later runs can check them offline'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "compare" -d 'Show what a change does to the order'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "graph" -d 'Show what waits for what in one start'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "why" -d 'Show by which rules one script or module waits for another'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "explain" -d 'Say what a code means and how to fix it, or list the codes'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "lsp" -d 'Run the language server for an editor'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "completions" -d 'Print a completion script for a shell'
complete -c orderlint -n "__fish_orderlint_using_subcommand help; and not __fish_seen_subcommand_from check fetch compare graph why explain lsp completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
