//! Checks a compiler on a hundred shaders, and prints the first fault, reduced.
//!
//!     cargo run --release --example own_compiler -- 'glslangValidator -D -V -S frag -e main -o {out} {in}'

fn main() -> Result<(), hlslsmith::Error> {
    let command = std::env::args().nth(1).ok_or("give a command line with {in} and {out}")?;
    let compiler = hlslsmith::Compiler::command(&command)?;
    let mut agreed = 0;
    for seed in 0..100 {
        let shader = compiler.generate(seed);
        let outcome = compiler.check(&shader)?;
        if outcome.is_fault() {
            let small = compiler.reduce(&shader)?;
            println!("{small}\n{}", compiler.check(&small)?);
            std::process::exit(1);
        }
        agreed += u32::from(outcome.agrees());
    }
    println!("no fault; {agreed} of 100 shaders agree");
    Ok(())
}
