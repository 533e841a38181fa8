-- Arguments: the manual's setup, a file, the line in it that sets replicas, and its line format.
local setup, file, anchor, format = unpack(arg)

local function expect(got, want, what)
  assert(vim.deep_equal(got, want), ('%s: got %s, want %s'):format(what, vim.inspect(got), vim.inspect(want)))
end

local function await(what, done)
  assert(vim.wait(10000, done, 10), 'no ' .. what .. ' came')
end

vim.cmd('filetype on')
dofile(setup)
vim.cmd.edit(file)
expect(vim.bo.fileformat, format, 'the line format')
local client
await('server', function()
  client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client and client.initialized
end)

local row = vim.fn.search(anchor) - 1
local indent = vim.fn.getline(row + 1):match('^ *')
local function line() return vim.fn.getline(row + 1):sub(#indent + 1) end

-- type replaces the line, and puts the cursor where the ‸ is.
local function type(text)
  local before, after = text:match('^(.*)‸(.*)$')
  vim.api.nvim_buf_set_lines(0, row, row + 1, true, { indent .. before .. after })
  vim.o.virtualedit = 'onemore'
  vim.api.nvim_win_set_cursor(0, { row + 1, #indent + #before })
end

local function ask(method, more)
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(0, client.offset_encoding), more or {})
  local answer = assert(client:request_sync('textDocument/' .. method, params, 30000, vim.api.nvim_get_current_buf()))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

-- marked waits until there is one diagnostic, of a rule and on a text.
local function marked(rule, text)
  await(('diagnostic of %s on %s'):format(rule, text), function()
    local d, other = unpack(vim.diagnostic.get(0))
    return d and not other and d.code == rule and d.lnum == row and d.end_lnum == row
      and vim.fn.getline(row + 1):sub(d.col + 1, d.end_col) == text
  end)
end

local function act(title)
  local tick = vim.b.changedtick
  vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find(title, 1, true) end })
  await('edit of ' .. title, function() return vim.b.changedtick ~= tick end)
  await('end of the diagnostics', function() return #vim.diagnostic.get(0) == 0 end)
end

local function places(locations)
  return vim.tbl_map(function(item) return vim.fs.basename(item.filename) .. ':' .. item.lnum end,
    vim.lsp.util.locations_to_items(locations, client.offset_encoding))
end

local function item(label)
  local items = ask('completion').items
  return assert(vim.iter(items):find(function(i) return i.label == label end), 'no ' .. label .. ' in ' .. vim.inspect(items))
end

local emoji = 'env: [{name: A, value: "é😀"}, '

-- Diagnostics, and a fix.
type(emoji .. '{name: B, ‸value: 8080}]')
marked('type', 'value: 8080')
act('Quote')
expect(line(), emoji .. '{name: B, value: "8080"}]', 'the fixed line')

-- Hover, definition and references.
type(emoji .. '{na‸me: B, value: b}]')
local hover = ask('hover')
assert(hover.contents.value:find('`env[1].name`', 1, true), hover.contents.value)
assert(hover.contents.value:find('Deployment', 1, true), hover.contents.value)
expect(hover.range['end'].character - hover.range.start.character, #'name', 'the width of the hover')
expect(places(ask('definition')), { 'values.yaml:9' }, 'the definitions')
expect(places(ask('references', { context = { includeDeclaration = false } })), { 'deployment.yaml:22' }, 'the references')

-- Completion of a choice, and of a key in a line that does not parse.
type('image: {repository: "😀", pullPolicy: Al‸}')
vim.lsp.util.apply_text_edits({ item('Always').textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
expect(line(), 'image: {repository: "😀", pullPolicy: Always}', 'the completed line')
type('en‸')
local snippet = item('env').textEdit.newText
type('‸')
vim.snippet.expand(snippet)
vim.snippet.stop()
expect(vim.fn.getline(row + 1, row + 3), { indent .. 'env:', indent .. '  - name: ', indent .. '    value: ' }, 'the snippet')
vim.api.nvim_buf_set_lines(0, row + 1, row + 3, true, {})

-- An inlay hint.
type('image: {"😀": 1, repository: registry.example.com/web‸}')
vim.lsp.inlay_hint.enable()
local hint
await('hint', function()
  hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  return hint and hint.inlay_hint.label == 'same as the default'
end)
local marks = ask('inlayHint', { range = { start = { line = row, character = 0 }, ['end'] = { line = row + 1, character = 0 } } })
expect(vim.str_byteindex(indent .. line(), client.offset_encoding, marks[1].position.character), #indent + #line() - 1, 'the place of the hint')

-- The comment that ignores a finding.
type('colour‸: "😀"')
marked('unused-key', 'colour')
act('Ignore unused-key')
expect(line(), 'colour: "😀" # helm-tweak: ignore unused-key', 'the line with the comment')

client:stop()
await('exit', function() return client:is_stopped() end)
print('all done')
