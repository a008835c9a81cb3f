# shellcheck shell=bash disable=SC2154
# Part of scripts/bench, whose variables it uses: the claims job with one thing changed, beside the plain job.

claim_columns='member CHAR(12), served DATE, amount DECIMAL(11,2), status CHAR(2), units SMALLINT,
               provider VARCHAR(30), remark VARCHAR(40)'

# vary NAME, with these set as needed: edit (sed, on the script), filter (a command, on the data), table (Teradata
# SQL), native (the database's SQL), input (the file's name), options, and spelling (text or csv).
vary() {
  local count=$((rows / 4)) file=${input:-varied} run
  rm -f ./*.times
  sed -E "${edit:-}" "$files/claims.mload" >varied.mload
  eval "${filter:-cat}" <"$(data shuffled "$count" "${spelling:-text}")" >"$file"
  for ((run = 1; run <= runs; ++run)); do
    preloaded=0 reset
    mload_clean shuffled "$count"
    cat measured >>mload_clean.times
    preloaded=0 reset
    [[ -z ${table:-} ]] || mload sql --db "${urls[$db]}" "DROP TABLE claims; $table" >/dev/null
    [[ -z ${native:-} ]] || sql "$native"
    INPUT=$file DML=adding measure mload --db "${urls[$db]}" ${options:+"$options"} varied.mload < <([[ $file != '*' ]] || cat "$file")
    cat measured >>varied.times
  done
  [[ $(sql 'SELECT count(*) FROM claims') == "${loaded:-$count}" ]] || { echo "$db $1: rows are missing" >&2; exit 1; }
  report "$1" "$count" mload_clean varied
}

# As many values as the plain job has, in records of 500.
vary_width() {
  local count=$((rows * 8 / 4 / 500)) fields columns
  fields=$(printf '.FIELD c%d * CHAR(5);' {1..499})
  columns=$(printf ', c%d INTEGER' {1..499})
  loaded=$count table="CREATE TABLE claims (id INTEGER$columns) UNIQUE PRIMARY INDEX (id)" \
    edit="/^.FIELD/d; /^.DML LABEL merging/,+2d; s/^.LAYOUT.*/& .FIELD id * CHAR(10); $fields/; s/^INSERT.*/INSERT claims.*;/" \
    filter="awk 'NR <= $count { line = substr(\$0, 1, 10); for (i = 1; i < 500; ++i) line = line substr(\$0, 45, 5); print line }'" \
    vary '500 columns'
}

time_variations() {
  local one_line="tr -d '\n'" counted="sed 's/^/w\x00/'"
  spelling=csv edit="s/\* CHAR\(8/* CHAR(10/; s/\* CHAR/* VARCHAR/; s/YYYYMMDD/YYYY-MM-DD/; s/TEXT/VARTEXT ',' QUOTE OPTIONAL/" vary VARTEXT
  edit=s/TEXT/FASTLOAD/ filter=$counted vary FASTLOAD
  edit=s/TEXT/BINARY/ filter="$counted | $one_line" vary BINARY
  edit=s/TEXT/UNFORMAT/ filter=$one_line vary UNFORMAT
  edit=s/TEXT/UNFORMAT/ filter="$one_line | iconv -t IBM037" options=-cEBCDIC vary EBCDIC
  filter="sed 's/al/é/g'" options=--positions=bytes vary 'UTF-8 text'
  input='*' vary pipe
  filter='gzip -1' input=varied.gz vary gzip
  edit="/^INSERT/ { s/:(id|member|amount|status|units|provider|remark)/CASE WHEN & = '?' THEN NULL ELSE & END/g }" vary 'CASE or FORMAT everywhere'
  table="CREATE TABLE claims (id CHAR(10), $claim_columns) UNIQUE PRIMARY INDEX (id)" vary 'string key'
  table="CREATE TABLE claims (id INTEGER, $claim_columns) UNIQUE PRIMARY INDEX (served, id)" vary 'composite key'
  table="CREATE SET TABLE claims (id INTEGER, $claim_columns) PRIMARY INDEX (units)" vary 'SET table'
  native=$second_index vary 'second unique index'
  vary_width
}
