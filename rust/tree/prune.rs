//! Optimal pruning, from the errors that the nodes already hold.

use super::shape::{Node, Shape, Tree, join};

/// Keeps the splits that remove more than `price` of error for each leaf that they add.
pub fn at_price(tree: &[Node], price: f64) -> Tree {
    let Some((left, right)) = tree.children() else { return tree.to_vec() };
    let mut kept = join(tree[0], tree[0].split, &at_price(left, price), &at_price(right, price));
    kept[0].settled = tree[0].settled;
    let gain = f64::from(tree[0].errors - kept.errors());
    if gain > price * (kept.leaves() - 1) as f64 { kept } else { tree.as_leaf() }
}

/// The best pruning to each number of leaves.
pub struct Prunings<'a> {
    tree: &'a [Node],
    /// For each node and each number of leaves less one: the errors, and the left child's leaves.
    best: Vec<Vec<(i32, usize)>>,
}

impl<'a> Prunings<'a> {
    pub fn new(tree: &'a [Node], max_leaves: usize) -> Self {
        let mut best = vec![Vec::new(); tree.len()];
        for (at, node) in tree.iter().enumerate().rev() {
            let mut own = vec![(node.errors, 0)];
            if node.to_right > 0 {
                let (left, right): (&Vec<(i32, usize)>, _) =
                    (&best[at + 1], &best[at + node.to_right as usize]);
                own.resize((left.len() + right.len()).min(max_leaves), (i32::MAX, 0));
                for (left_index, (left_errors, _)) in left.iter().enumerate() {
                    for (slot, (right_errors, _)) in own.iter_mut().skip(left_index + 1).zip(right)
                    {
                        *slot = (*slot).min((left_errors + right_errors, left_index + 1));
                    }
                }
            }
            best[at] = own;
        }
        Self { tree, best }
    }

    /// Each number of leaves that beats all smaller ones, with its errors.
    pub fn sizes(&self) -> impl Iterator<Item = (usize, i32)> {
        let mut fewest = i32::MAX;
        let sizes = (1..).zip(self.best[0].iter().map(|&(errors, _)| errors));
        sizes.filter(move |&(_, errors)| errors < std::mem::replace(&mut fewest, errors))
    }

    pub fn tree(&self, leaves: usize) -> Tree {
        self.below(0, leaves)
    }

    pub fn trees(&self) -> impl Iterator<Item = Tree> {
        self.sizes().map(|(leaves, _)| self.tree(leaves))
    }

    fn below(&self, at: usize, leaves: usize) -> Tree {
        let (node, whole) = (self.tree[at], self.tree.subtree(at));
        if leaves == whole.leaves() {
            return whole.to_vec();
        } else if leaves == 1 {
            return whole.as_leaf();
        }
        let on_left = self.best[at][leaves - 1].1;
        let right = self.below(at + node.to_right as usize, leaves - on_left);
        join(node, node.split, &self.below(at + 1, on_left), &right)
    }
}

/// The pruning of at most `max_leaves` with the least errors plus `price` for each leaf.
pub fn to_budget(tree: &[Node], max_leaves: usize, price: f64) -> Tree {
    let tree = at_price(tree, price);
    if tree.leaves() <= max_leaves {
        return tree;
    }
    let prunings = Prunings::new(&tree, max_leaves);
    let cost = |&(leaves, errors): &(usize, i32)| f64::from(errors) + price * leaves as f64;
    let best = prunings.sizes().min_by(|a, b| cost(a).total_cmp(&cost(b)));
    prunings.tree(best.map_or(1, |(leaves, _)| leaves))
}
