-- An editing session in the project of common.sh. An error ends Neovim with status 1.
vim.cmd('filetype on')

local function open(name)
  vim.cmd.edit(name)
  local buffer = vim.api.nvim_get_current_buf()
  assert(vim.wait(20000, function() return #vim.lsp.get_clients({ bufnr = buffer }) > 0 end), 'no server for ' .. name)
  return buffer
end

local function find(buffer, rule)
  return vim.iter(vim.diagnostic.get(buffer)):find(function(diagnostic) return diagnostic.code == rule end)
end

local function await(buffer, rule, is_wanted)
  local is_met = vim.wait(20000, function() return (find(buffer, rule) ~= nil) == is_wanted end)
  assert(is_met, rule .. ' is wrong among ' .. vim.inspect(vim.diagnostic.get()))
  return find(buffer, rule)
end

local function set_line(buffer, line, text)
  vim.api.nvim_buf_set_lines(buffer, line - 1, line, true, { text })
end

local function quick_fix(diagnostic, title)
  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title, 1, true) end })
end

local main = open('main.tf')
local at_bucket = { textDocument = { uri = vim.uri_from_bufnr(main) }, position = { line = 3, character = 4 } }
local _, reply = next(vim.lsp.buf_request_sync(main, 'textDocument/hover', at_bucket, 20000))
local hover = reply.result.contents.value
assert(hover:find('prod = "acme-uploads-prod"', 1, true) and hover:find('replaces'), hover)

-- An unsaved edit to dev's var-file lights up the other file, and undoing it clears that.
local dev = open('dev.tfvars')
set_line(dev, 1, 'environment = "prod"')
await(main, 'name-collision', true)
set_line(dev, 1, 'environment = "dev"')
await(main, 'name-collision', false)

-- A half-typed line is placed after text that takes more bytes than UTF-16 units.
vim.cmd.buffer(main)
local line = 'locals { a = ["😀é", local.absent] }'
set_line(main, 2, 'locals { a = [')
await(main, 'syntax-error', true)
set_line(main, 2, line)
local refusal = await(main, 'evaluation-error', true)
assert(line:sub(refusal.col + 1, refusal.end_col) == 'local.absent', vim.inspect(refusal))
quick_fix(refusal, 'Allow')
await(main, 'evaluation-error', false)
vim.api.nvim_buf_set_lines(main, 1, 3, true, { '' })

-- A rename is flagged on save, and its quick fix writes the block.
set_line(main, 3, 'resource "aws_s3_bucket" "files" {')
vim.cmd.write()
quick_fix(await(main, 'missing-moved', true), 'Write')
await(main, 'missing-moved', false)
vim.cmd.wall()
assert(vim.fn.system('cat *.tf'):find('from = aws_s3_bucket.uploads', 1, true), 'no moved block was written')
print('The session is over.')
