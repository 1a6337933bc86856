//! Distributions over finitely many values.

/// Values in rising order, each with its probability.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Atoms(Vec<(f64, f64)>);

impl Atoms {
    pub fn certain(value: f64) -> Self {
        Self(vec![(value, 1.0)])
    }

    fn merged(mut atoms: Vec<(f64, f64)>) -> Self {
        atoms.sort_by(|a, b| a.0.total_cmp(&b.0));
        atoms.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 += if is_same { later.1 } else { 0.0 };
            is_same
        });
        Self(atoms)
    }

    pub fn shifted(mut self, by: f64) -> Self {
        self.0.iter_mut().for_each(|(value, _)| *value += by);
        self
    }

    /// The sum of this and one of the equally likely `terms`.
    pub fn plus_one_of(&self, terms: &[f64]) -> Self {
        let share = 1.0 / terms.len() as f64;
        Self::merged(terms.iter().flat_map(|term| self.0.iter().map(move |(x, p)| (x + term, p * share))).collect())
    }

    /// The higher of this and an independent `other`.
    pub fn higher(self, other: Self) -> Self {
        let (mut sides, mut below, mut atoms) = ([&self.0[..], &other.0[..]], [0.0; 2], Vec::new());
        loop {
            let side = match sides.map(<[_]>::first) {
                [None, None] => return Self::merged(atoms),
                [Some(a), Some(b)] => usize::from(b.0 < a.0),
                [a, _] => usize::from(a.is_none()),
            };
            let (value, probability) = sides[side][0];
            atoms.extend((below[1 - side] > 0.0).then_some((value, probability * below[1 - side])));
            (below[side], sides[side]) = (below[side] + probability, &sides[side][1..]);
        }
    }

    /// E[(value − level)⁺].
    pub fn excess(&self, level: f64) -> f64 {
        self.0.iter().rev().take_while(|atom| atom.0 > level).fold(0.0, |sum, (x, p)| sum + (x - level) * p)
    }

    /// E[(level − value)⁺].
    pub fn shortfall(&self, level: f64) -> f64 {
        self.0.iter().take_while(|atom| atom.0 < level).fold(0.0, |sum, (x, p)| sum + (level - x) * p)
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|(value, probability)| value * probability).sum()
    }
}

/// The expected highest of independent values, each a shift plus a draw from its atoms.
pub(crate) fn expected_highest<'a>(values: impl Iterator<Item = (f64, &'a Atoms)>) -> f64 {
    /// The atoms that are still to be passed on the way down, the highest of them, and their probability.
    struct Rest<'a> {
        shift: f64,
        atoms: &'a [(f64, f64)],
        top: f64,
        mass: f64,
    }
    let rest = |(shift, Atoms(atoms)): (f64, &'a Atoms)| Rest {
        shift,
        atoms,
        top: shift + atoms[atoms.len() - 1].0,
        mass: 1.0,
    };
    let (mut rests, mut sum) = (Vec::from_iter(values.map(rest)), 0.0);
    loop {
        let (mut next, mut others) = (0, 1.0);
        for index in 1..rests.len() {
            let passed = if rests[index].top > rests[next].top { std::mem::replace(&mut next, index) } else { index };
            others *= rests[passed].mass;
        }
        let Some(rest) = rests.get_mut(next) else { return f64::NEG_INFINITY };
        let (lower, probability) = (&rest.atoms[..rest.atoms.len() - 1], rest.atoms[rest.atoms.len() - 1].1);
        sum += rest.top * probability * others;
        let Some(&(value, _)) = lower.last() else { return sum };
        (rest.atoms, rest.top, rest.mass) = (lower, rest.shift + value, rest.mass - probability);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn the_expected_highest_is_the_mean_of_the_highest() {
        let [a, b] = [&[-1.0, 1.0, 4.0][..], &[0.0, 1.0]].map(|terms| Atoms::certain(0.0).plus_one_of(terms));
        let all = a.clone().higher(b.clone()).higher(a.clone().shifted(0.5));
        assert_relative_eq!(
            expected_highest([(0.0, &a), (0.0, &b), (0.5, &a)].into_iter()),
            all.mean(),
            epsilon = 1e-14
        );
        assert_relative_eq!(a.excess(0.5) - a.shortfall(0.5), a.mean() - 0.5, epsilon = 1e-14);
    }
}
