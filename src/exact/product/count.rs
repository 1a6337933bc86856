//! About how many states a product of parts has, before any is visited.

use super::{Product, atlas::Node};

/// The most alike parts that are counted as sampled. With more, the count is far beyond any limit already.
const MOST_SAMPLED: usize = 40;

/// The ways to give each of so many alike `parts` one of so many `states`.
fn multisets(states: usize, parts: usize) -> f64 {
    (0..parts).map(|part| (states + part) as f64 / (part + 1) as f64).product()
}

impl Product {
    pub(super) fn states(&self) -> f64 {
        let mut kinds: Vec<(Vec<&Node>, usize)> = vec![(Vec::new(), 0); self.layout.parts.len()];
        self.nodes.iter().for_each(|node| kinds[node.kind].0.push(node));
        self.start.iter().for_each(|&node| kinds[self.nodes[node as usize].kind].1 += 1);
        kinds.retain(|&(_, parts)| parts > 0);
        let with = |states: &dyn Fn(&[&Node]) -> usize| -> f64 {
            kinds.iter().map(|(nodes, parts)| multisets(states(nodes), *parts)).product()
        };
        let foci = if self.has_focus { self.start.len().min(self.depth().isqrt() + 1) as f64 } else { 1.0 };
        if let Some(limit) = self.layout.limit {
            let all = kinds
                .iter()
                .map(|(nodes, parts)| by_depth(nodes, *parts, limit))
                .reduce(|a, b| convolved(&a, &b, limit));
            return foci * all.unwrap_or_default().iter().sum::<f64>();
        }
        if !self.forgets {
            return foci * with(&|nodes| nodes.len());
        }
        // At each floor a part is forgotten, sets the floor or straddles it, and not all of them straddle it.
        let mut floors: Vec<f64> = self.nodes.iter().map(|node| node.low).collect();
        floors.sort_by(f64::total_cmp);
        floors.dedup();
        let stride = floors.len().div_ceil(200);
        let at = |&floor: &f64| {
            let live = |nodes: &[&Node], ties: bool| {
                nodes.iter().filter(|node| (node.low < floor || ties && node.low == floor) && floor < node.high).count()
            };
            with(&|nodes| live(nodes, true) + 1) - with(&|nodes| live(nodes, false))
        };
        let states = stride as f64 * floors.iter().step_by(stride).map(at).sum::<f64>();
        if states.is_nan() { f64::INFINITY } else { states }
    }
}

/// The states of so many alike `parts` after each number of computations, up to `limit`.
fn by_depth(nodes: &[&Node], parts: usize, limit: usize) -> Vec<f64> {
    let limit = limit.min(parts * nodes.iter().map(|node| node.depth).max().unwrap_or(0));
    let (parts, mut widths) = (parts.min(MOST_SAMPLED), vec![0; limit + 1]);
    nodes.iter().filter(|node| node.depth <= limit).for_each(|node| widths[node.depth] += 1);
    // By the parts that have left their prior, and then by their computations.
    let mut ways = vec![vec![0.0; limit + 1]; parts + 1];
    ways[0][0] = 1.0;
    for (depth, &width) in widths.iter().enumerate().skip(1) {
        for sampled in (1..=parts).rev() {
            for here in 1..=sampled.min(limit / depth) {
                let (choices, (fewer, rest)) = (multisets(width, here), ways.split_at_mut(sampled));
                let pairs = rest[0][here * depth..].iter_mut().zip(&fewer[sampled - here]);
                pairs.for_each(|(total, others)| *total += choices * others);
            }
        }
    }
    (0..=limit).map(|taken| ways.iter().map(|row| row[taken]).sum()).collect()
}

fn convolved(first: &[f64], second: &[f64], limit: usize) -> Vec<f64> {
    let term = |taken: usize| (0..=taken).filter_map(|own| Some(first.get(own)? * second.get(taken - own)?)).sum();
    (0..=limit.min(first.len() + second.len())).map(term).collect()
}
