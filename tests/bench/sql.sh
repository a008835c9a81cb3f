# shellcheck shell=bash disable=SC2154
# Part of scripts/bench, whose variables it uses: translated Teradata SQL beside the same work written by hand.

# against NAME ROWS_IN_TARGET TERADATA NATIVE
against() {
  local run writer
  local -A table
  rm -f ./*.times
  for ((run = 1; run <= runs; ++run)); do
    for writer in by_hand translated; do
      sql "DELETE FROM claims; INSERT INTO claims SELECT id, member, served, 0, '', units, provider, remark FROM staged WHERE id <= $2"
      settle
      case $writer/$db in
        translated/*) measure mload sql --db "${urls[$db]}" "$3" ;;
        */sqlite) measure sqlite3 bench.db "$4" ;;
        *) measure psql -X "$PG_URL" -c "$4" ;;
      esac
      cat measured >>"$writer.times"
      if ((run == 1)); then table[$writer]=$(checksum); fi
    done
  done
  require_same "${table[by_hand]}" "${table[translated]}"
  report "$1" "$rows" by_hand translated
}

time_sql() {
  preloaded=$rows reset
  sql "$(sed 's/claims/staged/; s/ PRIMARY KEY//' "$files/claims.sql")
       INSERT INTO staged SELECT * FROM claims"
  local copy='INSERT INTO claims SELECT * FROM staged'
  against 'INSERT ... SELECT' 0 "$copy" "$copy"
  against 'UPDATE ... FROM' "$rows" 'UPDATE claims FROM staged s SET amount = s.amount WHERE claims.id = s.id' \
    'UPDATE claims SET amount = s.amount FROM staged s WHERE claims.id = s.id'
  against MERGE $((rows / 2)) 'MERGE INTO claims c USING staged s ON c.id = s.id
    WHEN MATCHED THEN UPDATE SET amount = s.amount, status = s.status
    WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.member, s.served, s.amount, s.status, s.units, s.provider, s.remark)' "$merge"
  sql 'DROP TABLE staged'
}
