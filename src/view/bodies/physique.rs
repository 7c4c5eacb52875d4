//! How each person's drawn body differs: height, step length and mode of travel. The simulation knows none of this.

use crate::random::{Purpose, Random};
use crate::view::subject::Subject;

/// This constant and the next four are the values of `Physique::carriage`, which tells how someone gets about. Values 0
/// to 2 are also the numbers of a city's modes.
pub const ON_FOOT: u8 = 0;
pub const BICYCLE: u8 = 1;
pub const CAR: u8 = 2;
/// The carriage of someone who rides a bus or a train, and so is not drawn as a body.
pub const ABOARD: u8 = 3;
pub const WHEELCHAIR: u8 = 4;

/// The mean and the standard deviation of adults' height, in cm. Draws are cut off at two standard deviations.
const ADULT_HEIGHT: [f64; 2] = [172.0, 9.0];
/// The mean and the standard deviation of children's height, in cm.
const CHILD_HEIGHT: [f64; 2] = [142.0, 10.0];
/// The standard deviation of a person's step length from the usual one for their speed, in mm, after Seitz and Köster.
const STEP_SD: f64 = 36.0;
/// Someone who cannot use steps and has at least this radius is drawn in a wheelchair, in m.
const CHAIR_RADIUS: f32 = 0.3;
/// The height of the eyes as a share of the person's height: standing, and sitting in a wheelchair.
const EYE_LEVEL: [f64; 2] = [0.935, 0.73];

/// One person's build, packed into the word that `physique_of` in `shaders/view/bodies/site_table.wgsl` unpacks.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Physique {
    pub height_cm: u8,
    pub step_bias_mm: i8,
    pub carriage: u8,
    /// The person's index within their group in the low four bits, and the group's size in the high four.
    pub party: u8,
}

impl Physique {
    /// A physique for each figure.
    pub fn of_all(subject: &Subject, figures: u32) -> Vec<Self> {
        (0..figures).map(|figure| Self::of(subject, figure)).collect()
    }

    pub fn of(subject: &Subject, figure: u32) -> Self {
        let scene = subject.simulated();
        let mut random = Random::new(scene.map_or(1, |scene| scene.seed), figure, Purpose::Physique);
        let (mut height, mut carriage, mut party) = (ADULT_HEIGHT, ON_FOOT, 0);
        if let Some(scene) = scene {
            let spawn = &scene.population.spawns[figure as usize];
            let profile = &scene.spec.profiles[spawn.profile as usize];
            if profile.is_child {
                height = CHILD_HEIGHT;
            }
            if !profile.access.takes_steps && spawn.radius >= CHAIR_RADIUS {
                carriage = WHEELCHAIR;
            }
            if let Some(members) = spawn.group.map(|group| &scene.population.groups[group as usize].members) {
                party = (figure - members.start) as u8 | (members.len() as u8) << 4;
            }
        }
        let [tall, long] = [(); 2].map(|()| random.normal().clamp(-2.0, 2.0));
        Self { height_cm: (height[0] + height[1] * tall) as u8, step_bias_mm: (STEP_SD * long) as i8, carriage, party }
    }

    /// The height of the person's eyes above the ground.
    pub fn eye_height_m(self) -> f64 {
        EYE_LEVEL[usize::from(self.carriage == WHEELCHAIR)] * f64::from(self.height_cm) / 100.0
    }
}

pub fn wgsl() -> String {
    super::indices!(ON_FOOT, BICYCLE, CAR, ABOARD)
}
