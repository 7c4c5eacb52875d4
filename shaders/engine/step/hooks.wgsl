// Where features join the step. Each hook is empty, and calls the functions that the scene's features mark with
// `#extend`.

#import engine/state/agent
#import engine/step/intent
#import engine/step/moves
#import route/follow

// Called when the counting sort has put me into a slot.
fn on_sort(me: Agent, slot: u32) {}

// Called first in my tick, if I have not left. A feature may take me out of the scene, or put me back.
fn on_tick(me: ptr<function, Agent>) {}

// Called before my model decides. A feature may change the `direction` and the `speed` that the model aims at.
fn on_wish(me: ptr<function, Agent>) {}

// My model has decided. A feature may replace its move.
fn on_decide(me: Agent, wish: ptr<function, Move>) {}

// A feature may change the step that my model wants, in m, before walls limit that step.
fn on_shift(me: Agent, shift: ptr<function, vec2f>) {}

// Called with the end of my step, after walls have limited it. A feature may reset `end` to where I stand.
fn on_step(me: Agent, end: ptr<function, vec2u>) {}

// Called for each zone that I am in.
fn on_zone(me: Agent, zone: u32) {}

// I have taken my step. A feature may move me on to another floor.
fn on_land(me: ptr<function, Agent>) {}

// I have come from `start`, and am still inside. A feature may change my `route`.
fn on_move(me: ptr<function, Agent>, start: vec2u) {}

// Called before my route is read, also when I enter or the routes change. A feature may still change my `route`.
fn on_locate(me: ptr<function, Agent>) {}

// A feature may change my route's direction and remaining length, for the step at `tick`.
fn on_course(me: Agent, tick: u32, course: ptr<function, Course>) {}

// A feature may change the direction that I will walk in at `tick`. Zero makes me stand.
fn on_steer(me: Agent, tick: u32, course: Course, direction: ptr<function, vec2f>) {}

// Called at the end of my tick, if I have set off. `touches` tells whether my body has reached `exit`.
fn on_arrive(me: Agent, exit: NearExit, touches: bool) {}

// Called when someone leaves by an exit.
fn on_leave(exit: u32) {}

// The host has changed the routes, for a reason such as BY_EVENT.
fn on_reroute(me: Agent, reason: u32) {}

// Called once a second, if the run has maps, with my local density in people per m2.
fn on_density(me: Agent, density: f32) {}
