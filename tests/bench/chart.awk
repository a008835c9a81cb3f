# Draws the ratios that scripts/bench prints, for the headline workloads and peers, as an SVG bar chart.

BEGIN {
  peers["own_loader"] = "its own loader"
  peers["pgloader"] = "pgloader"
  peers["parameter_arrays"] = "parameter arrays"
  names["sqlite"] = "SQLite"
  names["postgresql"] = "PostgreSQL"
  names["odbc"] = "ODBC"
}

NF > 6 && $1 in names && $(NF - 4) in peers && $(NF - 5) > 1000 && !/two keys/ {
  label[++count] = names[$1] ", " $2 ", against " peers[$(NF - 4)]
  ratio[count] = $(NF - 1) + 0
  if (ratio[count] > most) most = ratio[count]
}

END {
  left = 330
  unit = 330 / most
  height = 50 + 26 * count
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='%d' font-family='sans-serif' font-size='13'>\n", height
  print "<rect width='100%' height='100%' fill='white'/>"
  printf "<text x='%d' y='22' font-weight='bold'>How many times as fast mload is</text>\n", left
  for (i = 1; i <= count; ++i) {
    y = 10 + 26 * i
    printf "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", left - 8, y + 14, label[i]
    printf "<rect x='%d' y='%d' width='%.0f' height='19' fill='#2f6fb0'/>\n", left, y, ratio[i] * unit
    printf "<text x='%.0f' y='%d'>%.1f</text>\n", left + ratio[i] * unit + 6, y + 14, ratio[i]
  }
  printf "<path d='M%.0f 32 V%d' stroke='black' stroke-dasharray='3'/>\n</svg>\n", left + unit, height - 10
}
