use super::eastbound;
use crate::stage::{assert_near, stage, stepped};

#[test]
fn turns_from_where_an_oncoming_person_will_be() {
    let me = eastbound(0.2, 1.2).moving(1.2, 0.0);
    let both = [me, me.at(2.0, 0.1).facing(180.0).moving(-1.2, 0.0)];
    assert_near(stepped(stage("kind = 'anticipation'", "", &both))[0].heading, [0.999411, -0.034322], 1e-4);
    let at_once = stepped(stage("kind = 'anticipation', reaction_time = 0.01", "", &both))[0];
    assert_near(at_once.heading, [0.062378, -0.998053], 1e-4);
}
