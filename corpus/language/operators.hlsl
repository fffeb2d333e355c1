// dialect: dxc2021
// inputs: 3
// right: 4294967289 24 2021 18
int n;
enum Part { Real, Imaginary = Real + 1 };
enum class Mode : uint { Off = 4, On };
struct Complex {
    int2 v;
    Complex operator*(Complex b) { Complex c = { v.x * b.v.x - v.y * b.v.y, v.x * b.v.y + v.y * b.v.x }; return c; }
    Complex negated() { Complex c = { -v }; return c; }
    int operator[](Part part) { return v[(int)part]; }
    bool operator<(int limit) { return dot(v, v) < limit; }
};
#ifndef __spirv__
_Static_assert(sizeof(Complex) == 8, "two words");
#endif
uint4 main() : SV_Target
{
    Complex z = { n, 4 };
    while (z < 100)
        z = z.negated() * z.negated();
    uint rest = 0;
    switch ((Mode)(n + 2)) {
    case Mode::On: rest = sizeof(Complex) + sizeof n + 6; break;
    default: rest = 99; break;
    }
#if defined(__hlsl_dx_compiler) && !defined(__SLANG__)
    return uint4(z[Real], z[Imaginary], __HLSL_VERSION, rest);
#endif
}
