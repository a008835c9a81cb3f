{ printf "%012d%02d%s%d%10.3f\n", rand() * rows / 50, 1 + $1 % 28, substr("JanFebMarAprMayJun", 1 + $1 % 6 * 3, 3), 2030 + $1 % 3, rand() * 99 }
