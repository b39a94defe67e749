fn main() {
    ramus::build_bindings("../minion.bt");
    ramus::build_bindings("../squad.bt");
}
