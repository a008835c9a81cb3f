-- Drives the language server from Neovim, on the job.ml of lsp.case, and prints what it is told.
local function say(...) io.stdout:write(table.concat({ ... }, " "), "\n") end

local function ask(method, line, character, more)
  local at = { line = line, character = character }
  local parameters = { textDocument = vim.lsp.util.make_text_document_params(), position = at }
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, vim.tbl_extend("force", parameters, more or {}), 9000))
  return answer.result
end

local function each(list, key) return table.concat(vim.tbl_map(function(item) return item[key] end, list), ",") end
local function wait_for_errors(count)
  vim.wait(9000, function() return #vim.diagnostic.get(0, { severity = 1 }) == count end)
  return vim.diagnostic.get(0, { severity = 1 })
end

vim.cmd("edit code.ml")
say(vim.bo.filetype)
vim.cmd("edit job.ml")
say(vim.bo.filetype, vim.fn.synIDattr(vim.fn.synID(1, 2, 0), "name"))

local whole = { range = { start = { line = 0, character = 0 }, ["end"] = { line = 99, character = 0 } }, context = { diagnostics = {} } }
local mistake = wait_for_errors(1)[1]
say(mistake.code, vim.fn.getline(mistake.lnum + 1):sub(mistake.col + 1, mistake.end_col))
vim.lsp.util.apply_workspace_edit(ask("codeAction", 0, 0, whole)[1].edit, "utf-16")
say(#wait_for_errors(0), "errors")

say(ask("hover", 6, 36).contents.value)
say(ask("hover", 2, 2).contents.value)
say(ask("definition", 6, 36)[1].range.start.line)
say(#ask("references", 4, 8, { context = { includeDeclaration = true } }), "references")
say(each(ask("inlayHint", 0, 0, whole), "label"))
say(each(ask("completion", 6, 35), "label"))
say(each(ask("documentSymbol", 0, 0), "name"))
vim.lsp.util.apply_workspace_edit(ask("rename", 4, 8, { newName = "title" }), "utf-16")
say(vim.fn.getline(7))
vim.cmd("qall!")
