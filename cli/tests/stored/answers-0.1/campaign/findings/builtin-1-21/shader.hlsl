// dialect: fxc
int main() : SV_Target
{
    int a = 0;
    [unroll(1)] do
        continue;
    while (a++);
    return a;
}
