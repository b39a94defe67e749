fn main() {
    ramus::build_bindings("trees/guard.bt");
    ramus::build_bindings("trees/mixed.bt");
    ramus::build_bindings("../examples/squad.bt");
    ramus::build_bindings("trees/churn.bt");
}
