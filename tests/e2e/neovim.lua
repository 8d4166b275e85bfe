-- What a user does in Neovim, on the template that neovim.sh writes. Any error fails the test.

local buffer = vim.api.nvim_get_current_buf()

local function expect(what, holds)
  assert(vim.wait(30000, holds, 10), "expected " .. what)
  io.stdout:write("ok: " .. what .. "\n")
end

local function line()
  return vim.api.nvim_buf_get_lines(buffer, 3, 4, true)[1]
end

local function write(text, column)
  vim.api.nvim_buf_set_lines(buffer, 3, 4, true, { text })
  vim.api.nvim_win_set_cursor(0, { 4, column })
end

local function codes()
  return table.concat(vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(buffer)), ",")
end

expect("the server to attach", function()
  return #vim.lsp.get_clients({ bufnr = buffer, name = "orderlint" }) == 1
end)

local before = "    after = /* é🚀 */ ["
write(before .. '"coder_script.clon"]', #before + 3)
expect("a diagnostic on an unsaved edit, at its selector", function()
  return codes() == "unknown-selector" and vim.diagnostic.get(buffer)[1].col == #before and vim.bo.modified
end)

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
expect("a quick fix that mends the line and clears the diagnostic", function()
  return line() == before .. '"coder_script.clone"]' and codes() == ""
end)

-- The file does not parse while the menu is open. Typed keys are read only once this script has returned or waits.
write('    after = ["coder_script.clone[\\"w', 0)
local poll = assert(vim.uv.new_timer())
local deadline = vim.uv.now() + 30000
poll:start(10, 10, vim.schedule_wrap(function()
  local is_offered = vim.fn.pumvisible() == 1 or line():find("web")
  if poll:is_active() and (is_offered or vim.uv.now() > deadline) then
    poll:stop()
    vim.api.nvim_input(line():find("web") and "]<Esc>" or "<C-n><C-y>]<Esc>")
  end
end))
vim.api.nvim_feedkeys(vim.keycode("A<C-x><C-o>"), "tx!", false)
expect("a completion in a half-typed file", function()
  return line() == '    after = ["coder_script.clone[\\"web\\"]"]' and codes() == ""
end)

vim.api.nvim_win_set_cursor(0, { 4, 20 })
vim.lsp.buf.hover()
expect("a hover that says what waits", function()
  local window = vim.b[buffer].lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true) or {}
  return table.concat(lines, "\n"):find("Awaited by:\n- `coder_script.install`", 1, true) ~= nil
end)

vim.lsp.buf.definition()
expect("a jump to the definition in another file", function()
  return vim.fn.expand("%:t") == "scripts.tf" and vim.api.nvim_get_current_line() == 'resource "coder_script" "clone" {'
end)

vim.api.nvim_win_set_cursor(0, { 3, 26 })
expect("the server to attach to that file", function()
  return #vim.lsp.get_clients({ bufnr = 0, name = "orderlint" }) == 1
end)
vim.lsp.buf.rename("fetch")
expect("a rename of the block and of its selector", function()
  return vim.api.nvim_get_current_line():find('"fetch"') ~= nil and line():find("coder_script.fetch[", 1, true) ~= nil
end)

vim.cmd("qall!")
