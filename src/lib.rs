//! Crowd simulation on any GPU, from one room to a city.
//!
//! | To | Use |
//! |---|---|
//! | describe a plan and its people | [`Scenario`], from a file, from text or from its [`builder`] |
//! | check that, plan routes and place people | [`Scene`] |
//! | simulate to the end and write results | [`run`], whose [`Summary`] has its parts in [`results`] |
//! | do so for many seeds and variants | [`Ensemble`] |
//! | fit parameters to what was observed | [`calibration`] |
//! | step under your own control | [`Simulation`] |
//! | step and draw within your own wgpu frame | [`Simulation::record`] |
//! | run a scenario with a `[city]` table | [`City`], [`run_city`], [`CityEnsemble`] and [`CitySimulation`] |
//! | make pictures and films | [`drawing`] |
//!
//! The folder `examples/` has four complete programs.
//!
//! ```
//! use throng::{Gpu, Scenario, Scene, Simulation, Status, Summary};
//!
//! let scenario = Scenario::parse(
//!     r#"
//!     floors = [{ area = [0, 0, 20, 10] }]
//!     exits = [{ name = "east", area = [19.5, 4, 20, 6] }]
//!     crowds = [{ name = "guests", count = 30, area = [0, 0, 10, 10] }]
//!     "#,
//! )?;
//! let mut simulation = Simulation::new(&Gpu::new()?, Scene::new(&scenario)?)?;
//!
//! simulation.step(40)?;
//! simulation.add("guests", &[[1.0, 5.0]])?;
//! for person in simulation.people()? {
//!     println!("{} is at {:?}", person.id, person.position);
//! }
//!
//! assert_eq!(simulation.finish()?, Status::Complete);
//! assert_eq!(Summary::of(&simulation)?.exits["east"].count, 31);
//! # Ok::<(), throng::Error>(())
//! ```

mod city;
mod database;
mod engine;
mod error;
mod fire;
mod fonts;
mod geometry;
mod gpu;
mod import;
mod limits;
mod measures;
mod models;
mod random;
mod report;
mod route;
mod run;
mod scenario;
mod scene;
mod site;
mod study;
mod table;
mod text;
mod trajectories;
mod view;

pub use city::results::CitySummary;
pub use city::run::run_city;
pub use city::{Activity, Census, City, CitySimulation, Resident};
pub use engine::{Added, Motion, Person, Pose, Progress, Scene, Simulation, Status};
pub use error::{Error, Fault, Result};
pub use gpu::{Adapter, Gpu, adapters};
pub use models::{ModelInfo, ParameterInfo, models};
pub use report::Summary;
pub use run::{RunOptions, run};
pub use scenario::builder;
pub use scenario::{EXAMPLES, Example, Scenario};
pub use study::{CityEnsemble, Distributed, Ensemble, EnsembleProgress, schema};
pub use trajectories::Trajectories;
/// The version of wgpu that [`Gpu::from_device`] takes its device from.
pub use wgpu;

/// The parts of a [`Summary`], of a [`CitySummary`] and of the results of ensembles.
pub mod results {
    pub use crate::city::results::{
        CityEnsembleRun, CityEnsembleSummary, CityTiming, CityVariant, Clearance, ContagionSummary, Detection,
        FriendsSummary, ModeSummary,
    };
    pub use crate::engine::{StallCause, Stuck};
    pub use crate::measures::estimate::{Bracket, Estimate};
    pub use crate::measures::{Effort, Jam, Outburst, Overlap, Spread};
    pub use crate::report::{
        AlarmSummary, CallSummary, Circulation, Clearances, ContactSummary, EnsembleRun, EnsembleSummary,
        ErrandSummary, ExitSummary, ExposureSummary, FireOutcome, FireSummary, FloorSummary, Formation, GateSummary,
        GroupSummary, HandCalculation, HeadCounts, HydraulicElement, LeastMargin, LiftSummary, LineSummary, Operation,
        Outcome, PlaceSummary, RefugeSummary, RequiredTime, RoomSummary, ServiceSummary, StandSummary, StateSummary,
        SteadySummary, Timeliness, Timing, TrainSummary, Travel, Variant, WindowSummary, ZoneLevel, ZoneSummary,
        in_natural_order,
    };
    pub use crate::scenario::Bands;
}

/// Fits a model's parameters, or other numbers of a scenario, to what was observed.
pub mod calibration {
    pub use crate::study::calibration::{
        Calibrated, CalibratedValue, Calibration, CalibrationProgress, Case, Certainty, FigureScore, FitKey, Misfit,
        Round, Target,
    };
}

/// Pictures, films, the window, and exported footsteps and figures.
pub mod drawing {
    pub use crate::trajectories::Source;
    pub use crate::view::{
        Animated, Animation, Clip, Colouring, Film, Filmed, FrameTimes, Look, Overlay, Subject, Viewpoint,
    };
    #[cfg(feature = "view")]
    pub use crate::view::{Editing, Viewed, Viewer};
}

/// Items that only the `throng` command needs. They may change in any release.
#[doc(hidden)]
pub mod commands {
    pub use crate::city::demand::results::{Demanded, Routine};
    pub use crate::city::demand::task::Demand;
    pub use crate::city::demand::{Association, DateOrder, Flow, Likeness, Region, Scale};
    pub use crate::city::keys::{parse_clock, show_clock};
    pub use crate::import::{Content, Fate};
    pub use crate::measures::shape::Scales;
    pub use crate::report::{Compared, Contender, Contrast, Opening, RecordingSummary, ShapeDistance};
    pub use crate::scenario::TOWN_EXAMPLES;
    pub use crate::study::{
        Analysis, Bench, BenchResult, BytesMoved, Comparison, Cost, Fit, Fitted, FittedPerson, FittedValue, Forecast,
        Import, Imported, Learned, Learning, ModelComparison, PlanResult, Profile, Score, StepCounts, Suite, SuiteRow,
        Tuned, Validation, Verdict, reference,
    };
}

/// Raw access for this crate's own tests.
#[cfg(feature = "probe")]
#[doc(hidden)]
pub mod probe {
    pub use crate::engine::Agent;
    pub use crate::models::learned::{Library, Walker};
    pub use crate::models::step_choice::{Other, Situation};
    pub use crate::study::summaries;
}
