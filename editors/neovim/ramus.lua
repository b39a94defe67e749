-- Ramus for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

vim.filetype.add({
  extension = {
    -- bpftrace uses .bt too: its scripts keep their type if they start with its #! line.
    bt = function(_, buffer)
      local first = buffer and vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] or ""
      return first:match("^#!.*bpftrace") and "bpftrace" or "ramus"
    end,
  },
})

vim.lsp.config("ramus", {
  cmd = { "ramus", "lsp" },
  filetypes = { "ramus" },
  root_markers = { ".git" },
  on_attach = function(client, buffer)
    vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true })
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("ramus")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "ramus",
  callback = function()
    vim.cmd([[setlocal commentstring=//\ %s expandtab shiftwidth=4 completeopt=menuone,noselect,popup]])
    -- Without the tree-sitter grammar, the colours come from the server alone.
    if vim.treesitter.language.add("ramus") then
      vim.treesitter.start()
    end
  end,
})
