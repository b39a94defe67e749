//! Structs, lists and vectors, as a game meets them.

use ramus::*;

use crate::squad::{self, Contact, Fight, Orders, Rank, Soldier};
use crate::{FRAME, kind};

const SQUAD: &str = include_str!("squad.bt");

#[derive(Default)]
struct Game(Vec<String>, Vec<(Contact, Orders)>);

impl squad::Host for Game {
    fn attack(&mut self, _: &Task, whom: Contact, orders: Orders, route: Out<List<i32, 3>>) -> Status {
        self.1.push((whom, orders));
        route.set(List::try_from_iter(route.get().into_iter().chain([9])).unwrap());
        Status::Waiting
    }

    fn look(&mut self, _: &Context, _: std::time::Duration, known: List<Contact, 4>, target: Out<Option<Contact>>) {
        target.set(known.last().copied());
    }

    fn rivals(&mut self, _: &Context, among: List<Contact, 4>, least: f32) -> List<Contact, 2> {
        List::try_from_iter(among.into_iter().filter(|contact| contact.threat >= least)).unwrap()
    }

    fn log(&mut self, _: &Context, line: &str) {
        self.0.push(line.into());
    }
}

#[test]
fn structs_and_lists_cross_both_ways() {
    let mut crowd = Fight::crowd(&compile_str(SQUAD).unwrap()).unwrap();
    let (agent, mut game) = (crowd.spawn_with(Entity(1), Fight { start: [4, 5].into() }), Game::default());
    let weak = Contact { who: Entity(2), threat: 0.5, rank: None };
    let strong = Contact { who: Entity(3), threat: 1.0, rank: Some(Rank::Captain) };
    assert_eq!(crowd.get(agent, Soldier::ORDERS), Ok(Orders::default()));
    let orders = Orders { about: Some(weak), ..Orders::default() };
    crowd.set(agent, Soldier::ORDERS, orders.clone()).unwrap();
    crowd.set(agent, Soldier::CONTACTS, [weak, strong][..].try_into().unwrap()).unwrap();
    crowd.set_shared(Soldier::BANNED, Some([Entity(8)].into())).unwrap();
    (0..3).for_each(|_| crowd.tick(&mut game, FRAME));
    assert_eq!(game.0, ["[Contact(who: entity(3), threat: 1.0, rank: Captain)] [entity(8)]"]);
    assert_eq!(game.1, [(strong, orders)]);
    assert_eq!(crowd.get(agent, Soldier::ROUTE).unwrap()[..], [4, 5, 9]);
    assert_eq!(kind(List::<i32, 3>::try_from_iter(0..4)), Some(ErrorKind::TooMany));
}

#[test]
fn bindings_with_another_field_order_or_capacity_are_refused() {
    for (old, new, said) in [
        ("rank: Rank?,", "rank: Rank?, age: int = 0,", "rank: Rank?, age: int }`, but the game expects"),
        (
            "rank: Rank = Captain,\n    within: duration? = 2s,",
            "within: duration? = 2s, rank: Rank = Captain,",
            "the script has `struct Orders { type: name, within: duration?, rank: Rank,",
        ),
        ("Private, Captain", "Captain, Private", "the script has `enum Rank { Captain, Private }`"),
        ("list<entity, 2>", "list<entity, 3>", "the game expects `key banned: list<entity, 2>?`"),
    ] {
        let error = Fight::crowd(&compile_str(&SQUAD.replace(old, new)).unwrap()).err().unwrap();
        assert!(error.kind() == ErrorKind::Mismatch && error.to_string().contains(said), "{error}");
    }
}

#[test]
fn a_reload_and_a_restore_carry_what_still_fits() {
    let [old, new] = [
        "struct S { a: int, b: int } blackboard B { s: S  xs: list<int, 4> }
         tree T uses B { do { s = S(a: 1, b: 2)  xs = [1, 2, 3] } }",
        "struct S { c: int = 7, a: int } blackboard B { s: S  xs: list<int, 2> } tree T uses B { idle() }",
    ]
    .map(|script| compile_str(script).unwrap());
    let (mut reloaded, mut restored) = (old.crowd("T").unwrap(), new.crowd("T").unwrap());
    let agent = reloaded.spawn(Entity(0), &[]).unwrap();
    reloaded.tick(&mut (), FRAME);
    let reports = [restored.restore(&reloaded.snapshot()), reloaded.reload(&mut (), &new)];
    for (crowd, report) in [restored, reloaded].iter().zip(reports) {
        assert_eq!(report.unwrap().dropped_keys(), ["s.b", "xs[2…]"]);
        assert_eq!(
            ["s", "xs"].map(|key| crowd.get_by_name(agent, key).unwrap().to_string()),
            ["S(c: 7, a: 1)", "[1, 2]"]
        );
    }
}

#[cfg(all(feature = "glam", feature = "mint"))]
#[test]
fn vectors_convert() {
    let (ours, glam, mint) =
        (Vec3 { x: 1.0, y: 2.0, z: 3.0 }, glam::vec3(1.0, 2.0, 3.0), mint::Vector3 { x: 1.0, y: 2.0, z: 3.0 });
    assert_eq!((ours.into(), ours.into()), (glam, mint));
    assert_eq!([Vec3::from(glam), mint.into()], [ours; 2]);
}
