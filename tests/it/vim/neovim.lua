-- Types each case of cases.json into a new buffer, and writes what came of it to results.json.
local function slurp(name) return io.open(name):read("*a") end
local job, results = vim.json.decode(slurp("cases.json")), {}

local function type_keys(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, true, true), "t", false)
end

local function new_buffer(lines)
  vim.cmd("enew! | setlocal bufhidden=wipe undolevels=-1")
  if #lines > 0 then vim.fn.append(0, lines) vim.cmd("$delete _ | 1") end
  vim.cmd("setlocal undolevels=1000 | clearjumps | delmarks! | delmarks A-Z")
  vim.fn.cursor(1, 1)
end

-- What `.`, `;`, `n` and `&` repeat cannot be cleared, so each case starts after the same keys.
function Prepare()
  if #results == #job.cases then
    local file = io.open("results.json", "w")
    file:write(vim.json.encode(results))
    file:close()
    vim.cmd("qall!")
  end
  if vim.fn.reg_recording() ~= "" then vim.cmd("normal! q") end
  vim.cmd("set noic noscs ws ai nowrap noshowmode noshowcmd nomore report=999 shortmess+=sS scroll=0")
  for name in ('abcdefghijklmnopqrstuvwxyz0123456789-'):gmatch(".") do vim.fn.setreg(name, {}) end
  new_buffer({})
  type_keys(job.preamble .. "<Cmd>lua Start()<CR>")
end

function Start()
  local case = job.cases[#results + 1]
  new_buffer(case.lines)
  vim.cmd("set " .. case.options)
  type_keys(case.keys .. "<Cmd>lua Finish()<CR>")
end

function Finish()
  vim.api.nvim_win_set_cursor(0, vim.api.nvim_win_get_cursor(0))
  local cursor = vim.api.nvim_win_get_cursor(0)
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
  results[#results + 1] = { lines = lines, line = cursor[1] - 1, byte = cursor[2] }
  type_keys("<Cmd>lua Prepare()<CR>")
end

vim.o.lines = job.height + 2
type_keys("<Cmd>lua Prepare()<CR>")
