// dialect: slang
// inputs: 2
int n;
int4 main() : SV_Target { int k = 0; n > 1 || ++k > 0; return int4(k, -n, n / 2, 0); }
