
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'orderlint' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'orderlint'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'orderlint' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the report')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Report only the findings that this git revision does not have')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Hide a code')
            [CompletionResult]::new('--deny', '--deny', [CompletionResultType]::ParameterName, 'Make a code an error')
            [CompletionResult]::new('--stdin-filename', '--stdin-filename', [CompletionResultType]::ParameterName, 'Check the templates of FILE, reading its content from standard input. With --fix, print the fixed text')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print the findings and no closing line, and so nothing if all is well')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print the findings and no closing line, and so nothing if all is well')
            [CompletionResult]::new('--with-deleted', '--with-deleted', [CompletionResultType]::ParameterName, 'Also check the templates that lose a file in the staged change, as a hook must')
            [CompletionResult]::new('--no-explore', '--no-explore', [CompletionResultType]::ParameterName, 'Check one build, and do not try other values')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit with 1 for warnings too')
            [CompletionResult]::new('--advice', '--advice', [CompletionResultType]::ParameterName, 'Also look for scripts that race, or that could start or stop badly')
            [CompletionResult]::new('--fix', '--fix', [CompletionResultType]::ParameterName, 'Make the safe fixes, and report the rest')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print the fixes as a diff and write nothing. Exit with 1 if there are any')
            [CompletionResult]::new('--unsafe-fixes', '--unsafe-fixes', [CompletionResultType]::ParameterName, 'Also take the fixes that need a review, such as those that write rules')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Check templates (the default command)')
            [CompletionResult]::new('fetch', 'fetch', [CompletionResultType]::ParameterValue, 'Download the modules that templates call, so that later runs can check them offline')
            [CompletionResult]::new('compare', 'compare', [CompletionResultType]::ParameterValue, 'Show what a change does to the order')
            [CompletionResult]::new('graph', 'graph', [CompletionResultType]::ParameterValue, 'Show what waits for what in one start')
            [CompletionResult]::new('why', 'why', [CompletionResultType]::ParameterValue, 'Show what a script waits for, or why it waits for another')
            [CompletionResult]::new('timeline', 'timeline', [CompletionResultType]::ParameterValue, 'Show where a start that Coder recorded spent its time')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Say what a code means and how to fix it, or list the codes')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Run the language server for an editor')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'orderlint;check' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the report')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Report only the findings that this git revision does not have')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Hide a code')
            [CompletionResult]::new('--deny', '--deny', [CompletionResultType]::ParameterName, 'Make a code an error')
            [CompletionResult]::new('--stdin-filename', '--stdin-filename', [CompletionResultType]::ParameterName, 'Check the templates of FILE, reading its content from standard input. With --fix, print the fixed text')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print the findings and no closing line, and so nothing if all is well')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print the findings and no closing line, and so nothing if all is well')
            [CompletionResult]::new('--with-deleted', '--with-deleted', [CompletionResultType]::ParameterName, 'Also check the templates that lose a file in the staged change, as a hook must')
            [CompletionResult]::new('--no-explore', '--no-explore', [CompletionResultType]::ParameterName, 'Check one build, and do not try other values')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit with 1 for warnings too')
            [CompletionResult]::new('--advice', '--advice', [CompletionResultType]::ParameterName, 'Also look for scripts that race, or that could start or stop badly')
            [CompletionResult]::new('--fix', '--fix', [CompletionResultType]::ParameterName, 'Make the safe fixes, and report the rest')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print the fixes as a diff and write nothing. Exit with 1 if there are any')
            [CompletionResult]::new('--unsafe-fixes', '--unsafe-fixes', [CompletionResultType]::ParameterName, 'Also take the fixes that need a review, such as those that write rules')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'orderlint;fetch' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only what fails')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only what fails')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;compare' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the changes')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'Exit with 1 if the order has changed, or if files differ that could not be compared')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;graph' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to show the graph')
            [CompletionResult]::new('--fail', '--fail', [CompletionResultType]::ParameterName, 'Show what is skipped and what still runs if this fails: a script''s address or display name, a block or a module')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--advice', '--advice', [CompletionResultType]::ParameterName, 'Also draw the waits that scripts seem to lack')
            [CompletionResult]::new('--inside', '--inside', [CompletionResultType]::ParameterName, 'Show each script of a downloaded module, and each dependency of a rule that selects a module')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;why' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to show the answer')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;timeline' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to show the timeline')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, and do not try others for it')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables from a tfvars, JSON or YAML file')
            [CompletionResult]::new('--param', '--param', [CompletionResultType]::ParameterName, 'Set a coder_parameter by its `name`, and do not try others for it')
            [CompletionResult]::new('--module-path', '--module-path', [CompletionResultType]::ParameterName, 'Read the modules whose source starts with PREFIX from DIR')
            [CompletionResult]::new('--build', '--build', [CompletionResultType]::ParameterName, 'Look at one kind of build only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--fetch', '--fetch', [CompletionResultType]::ParameterName, 'First download the modules that the templates call, from the hosts that they name')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;explain' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;lsp' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--stdio', '--stdio', [CompletionResultType]::ParameterName, 'Talk over standard input and output, which is the only way. Some editors always pass it')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;completions' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour. `auto` follows the terminal and NO_COLOR')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Say on standard error what was read, tried and given up on')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'orderlint;help' {
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Check templates (the default command)')
            [CompletionResult]::new('fetch', 'fetch', [CompletionResultType]::ParameterValue, 'Download the modules that templates call, so that later runs can check them offline')
            [CompletionResult]::new('compare', 'compare', [CompletionResultType]::ParameterValue, 'Show what a change does to the order')
            [CompletionResult]::new('graph', 'graph', [CompletionResultType]::ParameterValue, 'Show what waits for what in one start')
            [CompletionResult]::new('why', 'why', [CompletionResultType]::ParameterValue, 'Show what a script waits for, or why it waits for another')
            [CompletionResult]::new('timeline', 'timeline', [CompletionResultType]::ParameterValue, 'Show where a start that Coder recorded spent its time')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Say what a code means and how to fix it, or list the codes')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Run the language server for an editor')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'orderlint;help;check' {
            break
        }
        'orderlint;help;fetch' {
            break
        }
        'orderlint;help;compare' {
            break
        }
        'orderlint;help;graph' {
            break
        }
        'orderlint;help;why' {
            break
        }
        'orderlint;help;timeline' {
            break
        }
        'orderlint;help;explain' {
            break
        }
        'orderlint;help;lsp' {
            break
        }
        'orderlint;help;completions' {
            break
        }
        'orderlint;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
