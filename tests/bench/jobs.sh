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
  time_visit_writes "$count"
}

# The database's own work for the last job: only its net writes, from rows that are ready, sorted and located.
time_visit_writes() {
  local address=ctid
  [[ $db != sqlite ]] || address=rowid
  sql 'CREATE TABLE loaded AS SELECT * FROM visits; DROP TABLE visits'
  mload sql --db "${urls[$db]}" <"$files/jobs/visits.sql"
  job_records visits "$1" 1
  measure mload --db "${urls[$db]}" "$files/jobs/visits.mload"
  local same='l.patient = v.patient AND l.ward = v.ward AND l.opened = v.opened AND l.note = v.note'
  sql "CREATE INDEX loaded_by ON loaded (patient); CREATE TABLE earlier AS SELECT $address AS address, * FROM visits;
       CREATE INDEX earlier_by ON earlier (patient);
       CREATE TABLE gone AS SELECT address FROM earlier v WHERE NOT EXISTS (SELECT 1 FROM loaded l WHERE $same) ORDER BY 1;
       CREATE TABLE closing AS SELECT address, max(l.closed) AS day FROM earlier v JOIN loaded l ON $same
         WHERE v.closed IS NULL AND l.closed IS NOT NULL GROUP BY 1 ORDER BY 1;
       CREATE TABLE added AS SELECT * FROM loaded l WHERE NOT EXISTS (SELECT 1 FROM earlier v WHERE $same) ORDER BY 1"
  settle
  local writes="BEGIN; DELETE FROM visits WHERE $address IN (SELECT address FROM gone);
                UPDATE visits SET closed = day FROM closing WHERE visits.$address = address;
                INSERT INTO visits SELECT * FROM added; COMMIT"
  if [[ $db == sqlite ]]; then measure sqlite3 bench.db "$writes"; else measure psql -X "$PG_URL" -c "$writes"; fi
  cp measured ready_rows.times
  report visits "$1" ready_rows varied
  sql 'DROP TABLE loaded; DROP TABLE earlier; DROP TABLE gone; DROP TABLE closing; DROP TABLE added'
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
