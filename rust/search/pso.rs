//! Particle swarm optimisation (Kennedy and Eberhart, 1995) in the unit cube.

use rand::RngExt;

use crate::random::Stream;

/// The usual constriction values, under which a swarm converges without a speed limit.
const INERTIA: f64 = 0.7298;
const PULL: f64 = 1.49618;

pub struct Swarm {
    pub particles: usize,
    pub steps: usize,
}

struct Particle {
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: (Vec<f64>, f64),
}

impl Swarm {
    /// The best position found and its loss, never worse than `start`. The swarm stops early
    /// when `loss` returns `None`.
    pub fn minimise(
        &self,
        start: (Vec<f64>, f64),
        random: &mut Stream,
        mut loss: impl FnMut(&[f64]) -> Option<f64>,
    ) -> (Vec<f64>, f64) {
        let dimensions = start.0.len();
        let mut best = start;
        let mut swarm: Vec<_> = (0..self.particles)
            .map(|_| Particle {
                position: (0..dimensions).map(|_| random.random()).collect(),
                velocity: vec![0.0; dimensions],
                best: (Vec::new(), f64::INFINITY),
            })
            .collect();
        for step in 0..self.steps {
            for particle in &mut swarm {
                for axis in (0..dimensions).filter(|_| step > 0) {
                    let at = particle.position[axis];
                    let own = random.random::<f64>() * (particle.best.0[axis] - at);
                    let shared = random.random::<f64>() * (best.0[axis] - at);
                    let velocity = INERTIA * particle.velocity[axis] + PULL * (own + shared);
                    particle.velocity[axis] = velocity;
                    particle.position[axis] = (at + velocity).clamp(0.0, 1.0);
                }
                let Some(value) = loss(&particle.position) else { return best };
                if value <= particle.best.1 {
                    particle.best = (particle.position.clone(), value);
                }
                if value < best.1 {
                    best = particle.best.clone();
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn the_swarm_finds_the_bottom_of_a_bowl() {
        let bowl = |at: &[f64]| Some((at[0] - 0.2).powi(2) + (at[1] - 0.9).powi(2));
        let swarm = Swarm { particles: 10, steps: 60 };
        let (_, loss) = swarm.minimise((vec![1.0, 0.0], 1.45), &mut Seed(0).stream(), bowl);
        assert!(loss < 1e-5, "{loss}");
    }
}
