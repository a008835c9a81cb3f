-- Neovim: one language server for all MultiLoad buffers.
local running = vim.g.mload_client and vim.lsp.get_client_by_id(vim.g.mload_client)
if not running then vim.g.mload_client = vim.lsp.start_client({ name = "mload", cmd = { "mload", "lsp" } }) end
if vim.g.mload_client then vim.lsp.buf_attach_client(0, vim.g.mload_client) end
