// dialect: dxc2021
// inputs: 0x0a001e28 0x04030201 0xff070605
// right: 74 72 70 72
uint pattern;
uint2 source;
uint4 main() : SV_Target { return msad4(pattern, source, uint4(1, 2, 3, 8)); }
