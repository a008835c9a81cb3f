{
  ref = sprintf("ord-%x", int(rand() * rows / 4) * 101)
  kind = rand()
  if (kind < 0.25) printf "O;%s;2031-%02d-%02d 10:%02d:00; customer %d;%s\n", ref, 1 + $1 % 12, 1 + $1 % 28, $1 % 60, $1 % 5000, $1 % 9 ? "N" : "?"
  else printf "%s;%s;%d;SKU%05d;%.4f\n", kind < 0.9 ? "L" : "X", ref, rand() * 4, $1 % 90000, rand() * 900
}
