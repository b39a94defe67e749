fn main() {
    ramus::build_bevy_bindings("assets/ai/guard.bt");
}
