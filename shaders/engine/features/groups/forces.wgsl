// What the members of a group see of each other, and the forces between them. `docs/groups.md` has the equations.
// Sets of members are masks of eight bits. A relation has one such mask for each member: the low byte of each of its
// words is for one of the first four, and the next byte for one of the others.

#import engine/bindings
#import engine/features/groups/companions
#import engine/maths
#import engine/state/agent
#import engine/step/questions
#import gpu/angles
#import site/periodic
#import site/portals
#import site/tiles
#import site/walls

// Members who are nearer than this push each other away, in m.
const ELBOW_ROOM = 0.8;
// Members see each other up to this far through the portal at the foot of some stairs, in m.
const THROUGH_PORTALS = 4.0;

// A member has a companion beside them if that one is at least this far to the side of their route, in m.
const BESIDE = 0.25;
// Half the width of a pair of shoulders, in m. A companion looks at least that wide, though their disc may be smaller.
const SHOULDER = 0.24;

var<private> rules: GroupRules;
var<private> group: Party;
// The free speed of the slowest member who is present and can walk, in m/s.
var<private> common_speed: f32;
var<private> first_slots: vec4u;
var<private> further_slots: vec4u;
var<private> present: u32;

// For each member, the mask of the members who are in view distance and not behind a wall, whichever way they face.
var<private> unhidden: vec4u;
// For each member, the mask of the unhidden members who are in their field of view.
var<private> seeing: vec4u;
// For each member, the mask of the unhidden members whose bodies are within the social distance of their own.
var<private> close: vec4u;
// The mask of the members who walk between two companions.
var<private> flanked: u32;
// How far those members hang back from the others, so that all can see each other's faces, in m.
var<private> hanging_back: f32;

fn member(index: u32) -> Agent {
    return load_agent(select(first_slots, further_slots, index >= 4u)[index & 3u]);
}

fn has(members: u32, index: u32) -> bool {
    return ((members >> index) & 1u) != 0u;
}

// One in the word that belongs to a member, and zero in the others.
fn word_for(index: u32) -> vec4u {
    return select(vec4u(), vec4u(1u), vec4u(0u, 1u, 2u, 3u) == vec4u(index & 3u));
}

// The relation that holds only from the member `index` to the member `other`.
fn link(index: u32, other: u32) -> vec4u {
    return word_for(index) << vec4u(8u * (index >> 2u) + other);
}

// The mask of the members to whom a relation holds from the member `index`.
fn linked_from(relation: vec4u, index: u32) -> u32 {
    return extractBits(relation[index & 3u], 8u * (index >> 2u), 8u);
}

// The mask of the members from whom a relation holds to any of `members`.
fn linked_to(relation: vec4u, members: u32) -> u32 {
    let first = vec4u((relation & vec4u(members)) != vec4u());
    let further = vec4u((relation & vec4u(members << 8u)) != vec4u());
    return dot(first + 16u * further, vec4u(1u, 2u, 4u, 8u));
}

fn load_group(index: u32, replica_tag: u32) {
    let stored = read_group_record(scene.groups, index);
    rules = read_group_rules(stored.rules, 0u);
    group = Party(stored.first, stored.size);
    common_speed = FAR;
    for (var index = 0u; index < group.size; index++) {
        let slot = slot_of(group.first + index, replica_tag);
        first_slots += word_for(index) * select(slot, 0u, slot == NOWHERE || index >= 4u);
        further_slots += word_for(index) * select(slot, 0u, slot == NOWHERE || index < 4u);
        present |= u32(slot != NOWHERE) << index;
        if slot != NOWHERE {
            let speed = load_agent(slot).speed;
            common_speed = min(common_speed, select(FAR, speed, speed > 0.0));
        }
    }
    common_speed = select(common_speed, 0.0, common_speed == FAR);
}

// The offset across the atlas, in lattice units, of the portal near `start` through which a straight line leads to
// `end`. Zero if there is no such portal.
fn jump_towards(start: Agent, end: vec2u) -> vec2u {
    let tile = tile_at(start.position, start.replica_tag);
    var found = vec2u();
    for (var entry = tile.portals; entry < tile.gates; entry++) {
        let portal = load_portal(start.position, table_word(entry));
        let way = between(start.position + portal.jump, end);
        found = select(found, portal.jump, length(way) < THROUGH_PORTALS && share_to_portal(portal, way) < FAR);
    }
    return found;
}

// The vector from me to a companion, who may be past the foot of some stairs, in m.
fn way_to(me: Agent, mate: Agent) -> vec2f {
    if STAIRS {
        let jump = jump_towards(me, mate.position);
        return between(me.position + select(jump, vec2u() - jump_towards(mate, me.position), all(jump == vec2u())), mate.position);
    }
    return shortest_way(me.position, mate.position);
}

// Whether a companion is behind a wall or beyond the view distance. A tile lists only the walls near it, so a long line
// of sight is tested piece by piece.
fn is_out_of_sight(me: Agent, mate: Agent, way: vec2f) -> bool {
    let along = unit_or(way, vec2f());
    let is_through_portal = STAIRS && any(way != between(me.position, mate.position));
    let end = select(length(way) - mate.clearance + 0.01, 0.0, is_through_portal);
    var hidden = length(way) - max(me.radius, mate.radius) > rules.view_distance;
    for (var done = max(me.clearance - 0.01, 0.0); done < end && !hidden; done += LISTED_SIGHT - 0.01) {
        let start = wrapped(shifted(me.position, done * along));
        let piece = min(end - done, LISTED_SIGHT);
        here = tile_at(start, me.replica_tag);
        hidden = wall_hides(start, piece * along, piece);
    }
    return hidden;
}

// The angle between two vectors, from 0 to pi.
fn angle_between(a: vec2f, b: vec2f) -> f32 {
    return angle_of(vec2f(dot(a, b), abs(cross2(a, b))));
}

// Whether my field of view touches a companion's body.
fn sees(me: Agent, mate: Agent, way: vec2f) -> bool {
    let widening = asin(min(max(mate.radius, SHOULDER) / max(length(way), 1e-6), 1.0));
    return length(way) - mate.radius <= rules.view_distance && angle_between(me.heading, way) <= rules.half_field + widening;
}

// Also fills `flanked`.
fn relate_members() {
    var has_left_mate = 0u;
    var has_right_mate = 0u;
    for (var left = present; countOneBits(left) > 1u; left &= left - 1u) {
        let first = firstTrailingBit(left);
        let me = member(first);
        for (var others = left & (left - 1u); others != 0u; others &= others - 1u) {
            let second = firstTrailingBit(others);
            let mate = member(second);
            let way = way_to(me, mate);
            let forth = link(first, second);
            let back = link(second, first);
            if !is_out_of_sight(me, mate, way) {
                unhidden |= forth | back;
                seeing |= forth * u32(sees(me, mate, way)) | back * u32(sees(mate, me, -way));
                close |= (forth | back) * u32(length(way) - me.radius - mate.radius <= rules.social_distance);
                let leftwards = vec2f(cross2(me.direction, way), cross2(mate.direction, -way));
                has_left_mate |= (u32(leftwards.x > BESIDE) << first) | (u32(leftwards.y > BESIDE) << second);
                has_right_mate |= (u32(leftwards.x < -BESIDE) << first) | (u32(leftwards.y < -BESIDE) << second);
            }
        }
    }
    flanked = has_left_mate & has_right_mate;
}

// In x, whether the group is partially social: each member and some close companion see each other.
// In y, whether it is totally social: in addition, every member sees every other.
fn sociality() -> vec2<bool> {
    var is_social = vec2(true, true);
    for (var index = 0u; index < group.size; index++) {
        let mutual = linked_from(seeing, index) & linked_to(seeing, 1u << index);
        is_social &= vec2((mutual & linked_from(close, index)) != 0u, (mutual | (1u << index)) == present);
    }
    return vec2(is_social.x, all(is_social));
}

struct GroupForces {
    // How far I must turn my head to see my companions, in rad.
    turn: f32,
    // Attraction and repulsion, in m/s2.
    pull: vec2f,
    // The distance to my farthest companion, in m.
    farthest: f32,
    // The greatest clearance among me and my companions, in m.
    clearance: f32,
}

// The forces on me from the companions in the mask `mates`.
fn group_forces(me: Agent, mates: u32) -> GroupForces {
    var forces = GroupForces(0.0, vec2f(), 0.0, me.clearance);
    var sum = vec2f();
    // My gaze follows my route, since the heading sways with every dodge, and turning my head would slow me down. Only
    // with `forces = "moussaid"` does it follow the heading.
    let gaze = select(unit_or(me.direction, me.heading), me.heading, rules.is_moussaid);
    for (var left = mates; left != 0u; left &= left - 1u) {
        let mate = member(firstTrailingBit(left));
        // The forces act as if those who hang back were abreast.
        let behind_me = f32(has(flanked, firstTrailingBit(left))) - f32(has(flanked, me.person - group.first));
        let way = way_to(me, mate) + hanging_back * behind_me * gaze;
        sum += way;
        forces.turn = max(forces.turn, angle_between(gaze, way) - rules.half_field);
        forces.pull -= select(0.0, rules.repulsion, length(way) < ELBOW_ROOM) * unit_or(way, vec2f());
        forces.farthest = max(forces.farthest, length(way));
        forces.clearance = max(forces.clearance, mate.clearance);
    }
    let count = f32(countOneBits(mates));
    forces.turn = max(select(forces.turn, 0.0, rules.is_moussaid), angle_between(gaze, sum) - rules.half_field);
    forces.pull += select(0.0, rules.attraction, length(sum) / (count + 1.0) > count / 2.0) * unit_or(sum, vec2f());
    return forces;
}
