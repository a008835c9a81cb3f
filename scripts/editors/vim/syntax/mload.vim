if exists('b:current_syntax') | finish | endif
syntax case ignore

syntax match mloadCommand /\(^\|;\)\s*\zs\.\a\+/
syntax keyword mloadKeyword mload import tables worktables errortables errlimit checkpoint sessions tenacity label
syntax keyword mloadKeyword infile format layout apply from thru for mark ignore duplicate missing rows do nullif then
syntax keyword mloadKeyword insert into values update set delete where and or not null case when else end create drop
syntax keyword mloadKeyword table select merge database to file
syntax keyword mloadType char varchar byte varbyte byteint smallint integer bigint decimal number float date timestamp
syntax match mloadField /:\w\+/
syntax match mloadVariable /&\w\+/
syntax match mloadNumber /\<\d\+\(\.\d\+\)\=\>/
syntax region mloadString start=/'/ end=/'/ contains=mloadVariable
syntax region mloadComment start=+/\*+ end=+\*/+ contains=mloadComment
syntax match mloadComment /\(^\|\s\)--.*/

highlight default link mloadCommand Statement
highlight default link mloadKeyword Keyword
highlight default link mloadType Type
highlight default link mloadField Identifier
highlight default link mloadVariable PreProc
highlight default link mloadNumber Number
highlight default link mloadString String
highlight default link mloadComment Comment
let b:current_syntax = 'mload'
