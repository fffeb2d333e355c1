uint main() : SV_Target { uint unset; return unset; }
