//! The features, which only some scenes have. Each folder implements [`Feature`](super::feature::Feature), and has its
//! WGSL in the same place under `shaders/`.

/// Declares each feature's folder as a module, and lists its `DEFINITION` in `FEATURES`. `cargo fmt` does not find
/// modules that a macro declares, so format them with `make format`.
macro_rules! features {
    ($($(#[$condition:meta])* $folder:ident,)*) => {
        $($(#[$condition])* pub mod $folder;)*
        pub const FEATURES: &[super::feature::Definition] = &[$($(#[$condition])* $folder::DEFINITION,)*];
    };
}

// The features' hooks, passes and host calls run in this order. It is also the order of their state in a checkpoint, so
// a new feature goes last.
features! {
    route_choice,
    journeys,
    facilities,
    states,
    groups,
    errands,
    exposure,
    knowledge,
    driving,
    smoke,
    alarms,
    helpers,
    refuges,
    gate_lines,
    stands,
    trains,
    window,
    guiding,
    #[cfg(test)] fatigue,
}
