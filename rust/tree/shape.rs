//! A tree over ranks, in preorder, so that every subtree is a slice.

use super::table::{Table, mix};

/// Rows go left when their rank in `column` is at most `cut`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Split {
    pub column: u32,
    pub cut: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Node {
    pub split: Split,
    /// How far ahead the right child is; 0 in a leaf. The left child comes next.
    pub to_right: u32,
    /// What the node would predict as a leaf, and the weight that it would get wrong.
    pub class: u16,
    pub errors: i32,
    /// Identifies the rows and subtree for which refitting last found nothing to improve.
    pub settled: u64,
}

pub type Tree = Vec<Node>;

pub fn join(top: Node, split: Split, left: &[Node], right: &[Node]) -> Tree {
    let top = Node { split, to_right: left.len() as u32 + 1, settled: 0, ..top };
    [&[top], left, right].concat()
}

pub trait Shape {
    fn nodes(&self) -> &[Node];

    fn is_leaf(&self) -> bool {
        self.nodes().len() == 1
    }

    fn leaves(&self) -> usize {
        self.nodes().len().div_ceil(2)
    }

    fn errors(&self) -> i32 {
        self.nodes().iter().filter(|node| node.to_right == 0).map(|node| node.errors).sum()
    }

    fn as_leaf(&self) -> Tree {
        vec![Node { to_right: 0, split: Split::default(), settled: 0, ..self.nodes()[0] }]
    }

    fn children(&self) -> Option<(&[Node], &[Node])> {
        let nodes = self.nodes();
        (!self.is_leaf()).then(|| nodes[1..].split_at(nodes[0].to_right as usize - 1))
    }

    fn height(&self) -> usize {
        self.children().map_or(0, |(left, right)| 1 + left.height().max(right.height()))
    }

    fn splits(&self) -> impl Iterator<Item = Split> {
        self.nodes().iter().filter(|node| node.to_right > 0).map(|node| node.split)
    }

    /// The subtree that starts at node `at`.
    fn subtree(&self, at: usize) -> &[Node] {
        let (nodes, mut last) = (self.nodes(), at);
        while nodes[last].to_right > 0 {
            last += nodes[last].to_right as usize;
        }
        &nodes[at..=last]
    }

    /// The splits above node `at`, each with whether the way goes left.
    fn path_to(&self, at: usize) -> Vec<(Split, bool)> {
        let (nodes, mut here, mut path) = (self.nodes(), 0, Vec::new());
        while here != at {
            let right = here + nodes[here].to_right as usize;
            path.push((nodes[here].split, at < right));
            here = if at < right { here + 1 } else { right };
        }
        path
    }

    /// A copy with `graft` in place of the subtree at node `at`.
    fn replaced(&self, at: usize, graft: &[Node]) -> Tree {
        let (nodes, old) = (self.nodes(), self.subtree(at).len());
        let mut tree = [&nodes[..at], graft, &nodes[at + old..]].concat();
        for (index, node) in tree[..at].iter_mut().enumerate() {
            if index + node.to_right as usize > at {
                node.to_right = (node.to_right as usize + graft.len() - old) as u32;
            }
        }
        tree
    }

    fn fingerprint(&self) -> u64 {
        self.nodes().iter().fold(0, |hash, node| match node.to_right {
            0 => mix(hash ^ u64::from(node.class)),
            _ => mix(mix(hash ^ u64::from(node.split.column) << 32) ^ u64::from(node.split.cut)),
        })
    }

    /// The index of the leaf that each row reaches.
    fn route(&self, table: &Table, rows: &[u32]) -> Vec<u32> {
        // A leaf sends every row back to itself, so all rows can take the same number of steps
        // and no branch is mispredicted.
        let step = |(at, node): (usize, &Node)| {
            let next = [at as u32 + u32::from(node.to_right > 0), at as u32 + node.to_right];
            (&table.column(node.split.column).ranks[..], node.split.cut, next)
        };
        let steps: Vec<_> = self.nodes().iter().enumerate().map(step).collect();
        let mut reached = vec![0; rows.len()];
        for _ in 0..self.height() {
            for (at, &row) in reached.iter_mut().zip(rows) {
                let (ranks, cut, next) = &steps[*at as usize];
                *at = next[usize::from(ranks[row as usize] > *cut)];
            }
        }
        reached
    }
}

impl Shape for [Node] {
    fn nodes(&self) -> &[Node] {
        self
    }
}

impl Split {
    /// The rows that go left and right, each still in order.
    pub fn divide(self, table: &Table, rows: &[u32]) -> (Vec<u32>, Vec<u32>) {
        let ranks = &table.column(self.column).ranks[..];
        let (mut left, mut right, mut lefts) = (vec![0; rows.len()], vec![0; rows.len()], 0);
        for (seen, &row) in rows.iter().enumerate() {
            (left[lefts], right[seen - lefts]) = (row, row);
            lefts += usize::from(ranks[row as usize] <= self.cut);
        }
        left.truncate(lefts);
        right.truncate(rows.len() - lefts);
        (left, right)
    }
}
