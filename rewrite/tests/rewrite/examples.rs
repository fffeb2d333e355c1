//! What each rewrite makes of a small shader, and where it must not fit.

use hlslsmith_hlsl::Dialect;
use hlslsmith_rewrite::{Draft, Rewrite};

use crate::named;

const GLOBALS: &str = "\
struct S { int m; int2 n; };
int u;
float f;
int4 v;
row_major int2x3 table;
Buffer<int> texels;
ByteAddressBuffer words;
static int count = u + 1;
int bump(inout int x) { x += count++; return x; }
";

/// The name, statements for the entry point, and a part of the result.
#[rustfmt::skip]
const FITTING: &[(&str, &str, &str)] = &[
    ("dead-code",          "if (u) { return 1; a++; }",              "{ return 1; }"),
    ("idle-statement",     "a = a; a++;",                            "a = u & 3; a++;"),
    ("unroll-count",       "[unroll(2)] do a++; while (a < 9);",     "while ((a < 9) && ++trips < 2);"),
    ("no-attribute",       "[branch] if (u) a++;",                   "3; if (u)"),
    ("split-declaration",  "int b = a, c[2] = { b, 1 }; a = c[0];",  "int b = a; int c[2] = { b, 1 };"),
    ("merge-swizzles",     "a = v.wzy.yz.x;",                        "a = v.z;"),
    ("index-as-swizzle",   "a = table[1][2];",                       "table._m10_m11_m12.z"),
    ("load-as-index",      "a = texels.Load(a);",                    "texels[a]"),
    ("raw-by-word",        "a = words.Load2(4 * a).y;",              "uint2(words.Load(4 * a), words.Load((uint)(4 * a) + 4u))"),
    ("constant",           "a += frac(-2.25) * f;",                  "0.75f * f"),
    ("comma",              "if (a++, u) a++;",                       "a++; if (u)"),
    ("index-temporary",    "a = v[a & 1];",                          "int index = a & 1; a = v[index];"),
    ("step-first",         "int b = a++; a *= b;",                   "int stepped = a; a++; int b = stepped;"),
    ("step-as-assignment", "a--;",                                   "a = a - 1;"),
    ("compound",           "a *= u + 1;",                            "a = a * (u + 1);"),
    ("assignment-first",   "int b; a = (b = u) + 1;",                "int assigned = u; b = assigned; a = assigned + 1;"),
    ("inout-temporary",    "bump(a);",                               "int copy = a; int result = bump(copy); a = copy;"),
    ("cast-by-field",      "a = ((S)a).n.y;",                        "S converted = { a, a, a }; a = converted.n.y;"),
    ("list-as-stores",     "S s = { v.xy, { a } }; a = s.n.y;",      "S s; s.m = v.xy.x; s.n.x = v.xy.y; s.n.y = a;"),
    ("test-for-zero",      "if (f) a++;",                            "if (f != 0)"),
    ("conversion",         "a = f < a;",                             "a = (int)(f < (float)a);"),
    ("result-cast",        "a = sign(f) / 2;",                       "(int)sign(f) / 2"),
    ("sign-by-bits",       "a = (uint)u >> 1;",                      "asint(asuint(u) >> 1)"),
    ("negation",           "a = asint(-f);",                         "asint(f * -1.0f)"),
    ("definition",         "a = clamp(u, 1, 2);",                    "int own_clamp(int x, int low, int high) { return min(max(x, low), high); }"),
    ("prefix-by-lane",     "a = WavePrefixSum(a);",                  "WaveActiveSum(WaveGetLaneIndex() < lane ? x : (int)0)"),
    ("store-by-component", "int4 w = v; w.zx = a; a = w.x;",         "int2 stored = a; w.z = stored.x; w.x = stored.y;"),
    ("swizzle-as-list",    "a = dot(v.zx, a);",                      "int2(v.z, v.x)"),
    ("by-component",       "a = (v.zx + a).y;",                      "int2(v.z + a, v.x + a)"),
    ("swizzle-as-index",   "a = v.z;",                               "v[2]"),
    ("index-as-load",      "a = texels[a];",                         "texels.Load(a)"),
    ("transpose",          "a = table[1].x;",                        "column_major int3x2 table;"),
    ("initialiser-call",   "a = count;",                             "static int count = first_count();"),
    ("result-as-out",      "if (u) return 1;",                       "void main(out int result : SV_Target) { int a = u & 3; if (u) { result = 1; return; } result = a; }"),
    ("discard-as-clip",    "if (u) discard;",                        "if (u) clip(-1);"),
    ("switch-as-if",       "switch (a) { case 0: a++; default: a += 2; break; case 1: case 2: a = 0; }",
                                                                     "if (selector == 0) { a++; a += 2; } else if (selector == 1 || selector == 2) { a = 0; } else { a += 2; }"),
    ("conditional-as-if",  "a = u ? a++ : 2;",                       "if (u) { chosen = a++; } else { chosen = 2; } a = chosen;"),
    ("logic-as-if",        "if (u || a++) a++;",                     "bool holds = u; if (!holds) { holds = a++; } if (holds)"),
    ("add-loop",           "[unroll] while (a < 3) a++;",            "3; [loop] while"),
    ("add-unroll",         "for (int i = 0; i < 3; i++) a += i;",    "[unroll] for"),
    ("add-branch",         "if (u) a++;",                            "[branch] if"),
    ("add-flatten",        "if (u) a++;",                            "[flatten] if"),
    ("do-as-for",          "do { if (u) continue; } while (a++ < 2);", "again = true) { if (again) { if (!(a++ < 2)) break; } if (u) continue; }"),
    ("test-in-body",       "while (a < 3) a++;",                     "for (;;) { if (!(a < 3)) break; a++; }"),
    ("for-as-while",       "for (; a < 3; a++) { if (u) continue; }", "while (a < 3) { if (u) { a++; continue; } a++; }"),
    ("while-as-do",        "while (a < 3) a++;",                     "if (a < 3) { do { a++; } while (a < 3); }"),
    ("do-as-while",        "do a++; while (a < 3);",                 "{ a++; } while (a < 3) { a++; }"),
    ("break-as-flag",      "for (; a < 3; a++) { if (u) break; }",   "for (; !done && (a < 3);) { if (u) { done = true; continue; } a++; }"),
    ("continue-as-break",  "while (a++ < 3) { if (u) continue; a++; }", "{ do { if (u) break; a++; } while (false); }"),
    ("return-as-flag",     "while (a++ < 3) if (u) return 7;",       "{ result = 7; returned = true; break; } if (returned) return result;"),
    ("rest-as-else",       "if (u) return 1;",                       "else { return a; }"),
    ("invert-if",          "if (f < 1) a++; else a--;",              "if (!(f < 1)) { a--; } else { a++; }"),
    ("inline",             "int b = bump(a); a += b;",               "int x_ = a; int result; { x_ += count++; result = x_; } a = x_; int b = result;"),
    ("argument-temporary", "a = abs(a - 2);",                        "int argument = a - 2; a = abs(argument);"),
    ("operand-temporary",  "a += (u & 1) * 2;",                      "int operand = u & 1;"),
    ("literal-temporary",  "",                                       "int number = 3; int a = u & number;"),
    ("outline",            "",                                       "(int x0) { return x0 & 3; }"),
    ("once-do",            "a++;",                                   "do { a++; } while (false);"),
    ("once-for",           "a++;",                                   "for (int once = 0; once < 1; once++) { a++; }"),
    ("dead-branch",        "",                                       "if (((uint)u * (uint)u & 3u) == 2u) return (int)0;"),
];

/// Each would change the meaning, though perhaps on no input set.
#[rustfmt::skip]
const UNFITTING: &[(&str, &str)] = &[
    ("step-first",         "if (u == 12345 && a++) a = 0;"),
    ("step-first",         "while (a++ < 3);"),
    ("index-temporary",    "int b = 0; a = b++ + v[b & 3];"),
    ("compound",           "int b[4] = { v }; b[a++ & 3] <<= 1;"),
    ("for-as-while",       "for (int i = 0; i < 2; i++) { int i = 5; a += i; }"),
    ("test-in-body",       "[unroll(9)] while (a < 3) a++;"),
    ("continue-as-break",  "while (a++ < 3) switch (u) { case 1: continue; }"),
    ("switch-as-if",       "switch (u) { case 1: a++; case 2: a = WaveActiveSum(a); }"),
    ("conversion",         "a = mul(a, v).y;"),
    ("inline",             "int count = 1; a += bump(count);"),
];

fn shader(statements: &str) -> Draft {
    let text = format!(
        "{GLOBALS}int main() : SV_Target\n{{\n    int a = u & 3;\n    {statements}\n    return a;\n}}\n"
    );
    Draft::from_text(&text, Dialect::Dxil2021).unwrap_or_else(|error| panic!("{statements}: {error}"))
}

#[test]
fn each_rewrite_does_what_its_name_says() {
    assert!(Rewrite::all().map(Rewrite::name).eq(FITTING.iter().map(|row| row.0)));
    let mut wrong = Vec::new();
    for (name, statements, part) in FITTING {
        let draft = shader(statements);
        let changed = draft.apply(named(name), &draft.sites(named(name)));
        let text = changed.map(|it| it.text().split_whitespace().collect::<Vec<_>>().join(" "));
        if !text.as_ref().is_ok_and(|text| text.contains(part)) {
            wrong.push(format!("{name}: {text:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn rules_refuse_without_the_reference() {
    let line = GLOBALS.lines().count() + 4;
    for (name, statements) in UNFITTING {
        assert!(
            shader(statements).sites(named(name)).iter().all(|site| site.line != line),
            "{name}: {statements}"
        );
    }
}

#[test]
fn the_manual_names_every_rewrite() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rewrites.md")).unwrap();
    Rewrite::all().for_each(|rewrite| assert!(manual.contains(&format!("`{rewrite}`")), "{rewrite}"));
}
