// Resources with no register: in a struct, in an array of two dimensions, as a parameter, and never used.
struct Material { Texture2D<uint> first; Texture2D<uint> second; };
Texture2D<uint> unused;
Texture2D<uint> grid[2][3];
Material material;
Buffer<uint> last;
cbuffer Idle { uint idle; };
cbuffer Busy { uint busy; };

uint4 main(float4 position : SV_Position, uniform Texture2D<uint> given, uniform uint extra) : SV_Target
{
    uint2 p = position.xy;
    return uint4(grid[1][1][p] + 16 * grid[0][2][p], material.second[p], last[p.x] + busy, given[p] + extra);
}
