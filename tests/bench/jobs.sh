# shellcheck shell=bash disable=SC2154
# Part of scripts/bench, whose variables it uses: jobs unlike the claims one, and work that cannot go in bulk.

# job_records NAME COUNT SEED
job_records() { seq "$2" | awk -v rows="$2" "BEGIN { srand($3) } $(<"$files/jobs/$1.awk")" >varied; }

# Each runs twice, and the second run is timed: its tables then have rows.
time_jobs() {
  local count=$((rows / 4)) name run
  for name in orders meters visits; do
    rm -f ./*.times
    for ((run = 1; run <= runs; ++run)); do
      preloaded=0 reset
      mload_clean shuffled "$count"
      cat measured >>mload_clean.times
      grep -oP 'TABLE \K\w+' "$files/jobs/$name.sql" | while read -r table; do sql "DROP TABLE IF EXISTS $table"; done
      mload sql --db "${urls[$db]}" <"$files/jobs/$name.sql"
      job_records "$name" "$count" 1
      measure mload --db "${urls[$db]}" "$files/jobs/$name.mload"
      job_records "$name" "$count" 2
      settle
      measure mload --db "${urls[$db]}" "$files/jobs/$name.mload"
      cat measured >>varied.times
    done
    report "$name" "$count" mload_clean varied
  done
}

# at_two_sizes NAME WORKLOAD COUNT, with these set as needed: native (the database's SQL, run after the table is
# filled) and fill (its rows, as a multiple of the count).
at_two_sizes() {
  local count
  for count in "$3" $(($3 * 4)); do
    data "$2" "$count" text >/dev/null
    preloaded=$((count * ${fill:-0})) reset
    [[ -z ${native:-} ]] || sql "$native"
    run_mload "$2" "$count"
    show "$db $1" "$count"
  done
}

time_growth() {
  local refusing='ALTER TABLE claims ADD CHECK (units >= 100)'
  [[ $db != sqlite ]] || refusing="DROP TABLE claims; $(sed 's/SMALLINT/& CHECK (units >= 100)/' "$files/claims.sql")"
  local trigger='CREATE TRIGGER idle BEFORE UPDATE ON claims FOR EACH ROW'
  if [[ $db == sqlite ]]; then trigger+=' BEGIN SELECT 1; END'; else trigger+=' EXECUTE FUNCTION idle()'; fi
  [[ $db == sqlite ]] || sql "CREATE OR REPLACE FUNCTION idle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'"
  at_two_sizes 'one key repeated' one-key $((rows / 2))
  fill=1 at_two_sizes 'all rows duplicates' ordered $((rows / 4))
  fill=2 native=$trigger at_two_sizes 'one statement at a time' upsert $((rows / 200))
  native=${trigger/UPDATE/INSERT} at_two_sizes 'inserts under a trigger' shuffled $((rows / 200))
  native=$refusing at_two_sizes 'a tenth refused by the database' shuffled $((rows / 200))
}
