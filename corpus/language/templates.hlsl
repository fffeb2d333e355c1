// dialect: dxc2021
// inputs: 3
// right: 120 18 1234 13
uint n;
template<uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
template<> struct Factorial<0> { static const uint value = 1; };
template<typename T> struct Width { enum { value = 1 }; using Element = T; };
template<typename T, int N> struct Width<vector<T, N> > { enum { value = N }; using Element = T; };
template<typename T, int N = 4> struct Stack {
    T items[N];
    int size;
    void push(T item) { items[size++] = item; }
    template<typename F> T fold(F f) { T all = (T)0; for (int i = 0; i < size; i++) all = f(all, items[i]); return all; }
    T neverCalled() { return items[0].nothing; }
};
template<typename T> using Pair = Stack<T, 2>;
struct Digits { uint operator()(uint all, uint digit) { return 10 * all + digit; } };
template<typename T> typename Width<T>::Element sum(T v)
{
    typename Width<T>::Element all = 0;
    for (int i = 0; i < Width<T>::value; i++)
        all += v[i];
    return all;
}
template<typename T> uint kind(T) { return 1; }
template<typename T, int N> uint room(Stack<T, N>) { return N; }
template<> uint kind<float>(float) { return 3; }
uint4 main() : SV_Target
{
    Stack<uint> stack = (Stack<uint>)0;
    for (uint i = 0; i <= n; stack.push(++i));
    Pair<vector<int, 2> > pair = (Pair<int2>)0;
    Digits digits;
    return uint4(Factorial<5>::value, sum(uint3(n, 2 * n, 3 * n)), stack.fold(digits),
        kind(n) + room(pair) + kind<float>(n) + 7 * kind(n > 0));
}
