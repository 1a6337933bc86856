//! All code in the tutorial is code that is compiled and run: that of its example, or that below.

use crate::common::items::GammaPoisson;
use metamdp::{
    Costs, ItemBelief, Selection, Table, Voi, exact,
    laws::{self, Cases},
};

#[test]
fn the_tutorials_table_is_solved() -> metamdp::Result<()> {
    let coin = Table::new(&[0.25, 0.75], &[0.5, 0.5], &[[0.75, 0.25], [0.25, 0.75]])?;
    let mdp = Selection::new(vec![coin; 2], Costs::new(0.01, 0.0)?, 20)?;
    let optimum = exact::solve(&mdp)?.value();
    // One free flip would give 0.5625, and knowing both coins 0.625.
    assert!((0.5625 - 0.01..0.625).contains(&optimum));
    Ok(())
}

#[test]
fn the_tutorials_checks_pass() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![GammaPoisson { shape: 2.0, rate: 1.0 }; 3], Costs::new(0.03, 0.03)?, 50)?;
    let findings = laws::check(&mdp, Cases::new(64, 1))?;
    assert!(findings.all_held(), "{findings}");

    let verdict = laws::claim(laws::reachable(&mdp, 20), Cases::new(500, 1), |case| {
        let widest = case.belief.items().iter().map(|item| item.spread()).fold(0.0, f64::max);
        laws::at_most(("full VOI", mdp.voi_full(&case.belief)), ("half the widest spread", 0.5 * widest), 0.0)
    })?;
    println!("{verdict}");
    assert!(verdict.counterexample().is_some());
    Ok(())
}

#[test]
fn the_tutorial_quotes_only_compiled_code() {
    let unindented = |code: &str| code.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let model = include_str!("../../examples/gamma_poisson/model.rs");
    let mains =
        [include_str!("../../examples/gamma_poisson/main.rs"), include_str!("../../examples/counts_command.rs")];
    let sources = [model, mains[0], mains[1], include_str!("tutorial.rs")].map(unindented);
    let blocks: Vec<_> = include_str!("../../docs/tutorial.md").split("```rust").skip(1).collect();
    assert!(blocks.len() >= 6 && model.lines().count() <= 65);
    for block in blocks {
        let code = unindented(block.split("```").next().unwrap().trim());
        assert!(sources.iter().any(|source| source.contains(&code)), "not compiled anywhere:\n{code}");
    }
}
