//! The game's end of `ramus attach`.

use std::net::TcpStream;

use bevy_ecs::system::RunSystemOnce;
use bevy_ramus::{Debugger, DebuggerPlugin};

use crate::game::{COMMON, GUARD, Game, logged, plugin};

#[test]
fn it_listens_where_the_log_says_and_lets_the_game_run() {
    let mut game = Game::loading(plugin(), &[("ai/guard.bt", GUARD), ("common.bt", COMMON)]);
    game.app.add_plugins(DebuggerPlugin::default());
    let address = game.world().resource::<Debugger>().address().to_owned();
    assert!(logged().contains(&format!("ramus attach {address}")));
    TcpStream::connect(address.split_once('/').unwrap().0).unwrap();
    assert!(game.world().run_system_once(Debugger::lets_run).unwrap());
    game.loaded().guard();
}
