-- Types into a headless Neovim that has only the committed configuration. Needs `ramus` on PATH, and the
-- tree-sitter grammar installed.
--
--     nvim --clean -l editors/tests/neovim.lua

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local scratch = vim.fn.tempname()
vim.fn.mkdir(scratch, "p")

local editor = vim.fn.jobstart(
  { vim.v.progpath, "-i", "NONE", "--headless", "--embed", "-n", "-u", here .. "/../neovim/ramus.lua" },
  { rpc = true, cwd = scratch, env = { XDG_CONFIG_HOME = scratch, XDG_STATE_HOME = scratch } }
)

local function open(name, lines)
  vim.fn.writefile(lines, scratch .. "/" .. name)
  vim.rpcrequest(editor, "nvim_cmd", { cmd = "edit", args = { name } }, {})
end

local function press(keys)
  vim.rpcrequest(editor, "nvim_input", keys)
end

-- Waits until the Lua expression holds in the editor.
local function expect(what, expression)
  local held = vim.wait(60000, function()
    return vim.rpcrequest(editor, "nvim_exec_lua", "return " .. expression, {}) == true
  end, 50)
  assert(held, "timed out: " .. what)
  io.write("ok  ", what, "\n")
end

local passed, problem = pcall(function()
  open("probe.bt", { "#!/usr/bin/env bpftrace", "BEGIN { exit(); }" })
  expect("a bpftrace script keeps its type", [[vim.bo.filetype == "bpftrace"]])

  open("the minion.bt", vim.fn.readfile(here .. "/minion.bt"))
  expect("the server attaches", [[#vim.lsp.get_clients({ name = "ramus", bufnr = 0 }) == 1]])
  expect("nodes have inlay hints", [[#vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0]])

  for place, capture in pairs({ ["11, 9"] = "attribute", ["15, 8"] = "keyword", ["16, 12"] = "function", ["1, 19"] = "type.builtin" }) do
    expect("the grammar finds a " .. capture, ([[vim.treesitter.get_parser():parse() ~= nil
      and vim.iter(vim.treesitter.get_captures_at_pos(0, %s)):last().capture == "%s"]]):format(place, capture))
  end
  expect("a composite can be folded", [[vim.treesitter.foldexpr(15) == ">3"]])

  press([[/MoveTo(\zstarget<CR>cwtargt<Esc>]])
  expect("a misspelt key gets a diagnostic at its place", [[vim.iter(vim.diagnostic.get(0)):any(function(found)
    local text = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
    return text == "targt" and found.message:find("no key called `targt`", 1, true) ~= nil
  end)]])

  press("u")
  expect("undoing it clears the diagnostic", [[#vim.diagnostic.get(0) == 0]])

  press("O@")
  expect("@ opens a menu of attachments", [[vim.fn.pumvisible() == 1
    and vim.iter(vim.fn.complete_info().items):any(function(item) return item.abbr:find("time_limit") ~= nil end)]])
end)

press([[<C-\><C-n>:qall!<CR>]])
if vim.fn.jobwait({ editor }, 10000)[1] == -1 then
  vim.fn.jobstop(editor)
end
assert(passed, problem)
