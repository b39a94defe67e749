//! The game that every system serves. It is the same code for all, so only the systems differ; `world.c` is its twin.

/// What the game keeps for one agent.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Body {
    random: u32,
    pub checksum: u32,
    pub starts: u32,
}

pub struct Senses {
    pub health: i32,
    pub distance: i32,
    pub visible: bool,
}

pub fn bodies(count: usize) -> Vec<Body> {
    (1..=count as u32).map(|random| Body { random, checksum: 0, starts: 0 }).collect()
}

impl Body {
    /// xorshift32
    #[inline]
    fn draw(&mut self) -> u32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        self.random
    }

    #[inline]
    fn fold(&mut self, id: i32) {
        self.checksum = self.checksum.wrapping_mul(31).wrapping_add(id as u32);
    }

    #[inline]
    pub fn instant(&mut self, id: i32) {
        self.starts += 1;
        self.fold(id);
    }

    /// Gives the number of frames that the task lasts.
    #[inline]
    pub fn latent(&mut self, id: i32) -> u32 {
        self.instant(id);
        5 + self.draw() % 56
    }

    #[inline]
    pub fn abort(&mut self, id: i32) {
        self.fold(-id);
    }

    #[inline]
    pub fn perceive(&mut self) -> Option<Senses> {
        self.draw().is_multiple_of(4).then(|| {
            let bits = self.draw() as i32;
            Senses { health: bits & 127, distance: bits >> 7 & 255, visible: bits >> 15 & 3 == 0 }
        })
    }

    /// Gives the key to set, and its value.
    #[inline]
    pub fn act(&mut self, id: i32) -> (usize, i32) {
        self.instant(id);
        let bits = self.draw();
        (bits as usize % 4, (bits >> 2 & 63) as i32)
    }
}

/// The handles of sleeping tasks, by the frame in which the game finishes them.
pub struct Ring<T> {
    frames: Vec<Vec<T>>,
    frame: usize,
}

impl<T> Ring<T> {
    pub fn new(agents: usize) -> Self {
        Self { frames: (0..64).map(|_| Vec::with_capacity(agents / 8 + 64)).collect(), frame: 0 }
    }

    /// For a game in which nothing sleeps.
    pub fn none() -> Self {
        Self { frames: Vec::new(), frame: 0 }
    }

    /// A task's first frame is the one in which it starts, as when it is polled.
    #[inline]
    pub fn put(&mut self, frames: u32, handle: T) {
        self.frames[(self.frame + frames as usize - 1) % 64].push(handle);
    }

    /// Begins the next frame, and gives the handles that are due in it.
    pub fn advance(&mut self) -> std::vec::Drain<'_, T> {
        self.frame += 1;
        self.frames[self.frame % 64].drain(..)
    }
}
