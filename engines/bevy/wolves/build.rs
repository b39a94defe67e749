fn main() {
    ramus::build_bevy_bindings("assets/wolf.bt");
}
