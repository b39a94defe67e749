//! A canonical state keeps all that matters: an agent that is rebuilt from one after every move does as one that is not.

#[path = "../../tests/properties/generate.rs"]
mod generate;

use std::path::Path;
use std::sync::Arc;

use ramus_compiler::{Analysis, Engine, Subject};

use crate::game::{Event, Mood, random};
use crate::machine::{Move, with_machine};
use crate::model::Model;

/// What happens in each move of a random game.
fn game(model: &Model, mut seed: u64, rebuilds: bool) -> Vec<Vec<Event>> {
    with_machine(model, |machine| {
        let (mut moves, mut roll) = (Vec::new(), |below| random(&mut seed, below));
        let mut turn = || {
            machine.moves(&mut moves);
            let next = if roll(3) == 0 { moves[roll(moves.len())] } else { Move::Tick };
            machine.play_with(next, &[], Mood::Random(roll(1 << 30) as u64));
            rebuilds.then(|| machine.load(&machine.saved()));
            machine.game.events.take()
        };
        (0..300).map(|_| turn()).collect()
    })
}

#[test]
fn an_agent_that_is_rebuilt_from_its_state_does_the_same() {
    let seeds = std::env::var("SEEDS").map_or(60, |count| count.parse().expect("SEEDS is a number"));
    let mut shifted = 0;
    for seed in 0..seeds {
        let script = generate::script(seed, true);
        let text = if seed % 2 == 0 { script.inline } else { script.extracted };
        // `Stir` only logs its `dt`, which would hide a wrong one.
        let text = text.replace("ticks += 1", "ticks = (ticks + 1 + int(seconds(dt) * 20)) % 10");
        let analysis = Arc::new(Analysis::without_lints(&[("main.bt", &*text)][..], Path::new("main.bt")).unwrap());
        let dt = [100_000_000, 70_000_000][usize::from(seed % 3 == 0)];
        let model =
            Model::new(&analysis, Subject::Mocked(analysis.tree("Main").unwrap()), Engine::Interpreter, dt).unwrap();
        shifted += u64::from(!model.reads_the_clock());
        let [plain, rebuilt] = [false, true].map(|rebuilds| game(&model, seed, rebuilds));
        let differs = plain.iter().zip(&rebuilt).position(|(plain, rebuilt)| plain != rebuilt);
        assert!(differs.is_none(), "seed {seed}, move {differs:?}\n{text}");
    }
    assert_eq!(shifted, seeds, "these scripts only compare the clock with constants");
}
