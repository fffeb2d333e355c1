// A depth that only grows, a stencil reference, and no render target.
void main(noperspective centroid float4 position : SV_Position, out float depth : SV_DepthGreaterEqual,
          out uint stencil : SV_StencilRef)
{
    depth = position.x / 8;
    stencil = position.y;
    if (position.x > 6)
        discard;
}
