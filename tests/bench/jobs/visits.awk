{ printf "P-%d,%s,2031-%02d-%02d,\"seen,  by team %d\"\n", rand() * rows / 3, $1 % 20 ? "W" $1 % 40 : "GONE", 1 + $1 % 12, 1 + $1 % 28, rand() * 999 }
