setlocal commentstring=/*\ %s\ */
setlocal makeprg=mload\ lint\ --format\ gcc\ %:S errorformat=%f:%l:%c:\ %t%*[a-z]:\ %m
