autocmd BufRead,BufNewFile *.mload,*.mld set filetype=mload
" OCaml keeps .ml, unless the file has a MultiLoad command.
autocmd BufRead *.ml if search('\c^\s*\.\(logtable\|layout\|dml\)\>', 'cnw') | set filetype=mload | endif
