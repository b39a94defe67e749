use std::path::{Path, PathBuf};

use ramus_compiler::{Analysis, bindings};

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    for name in ["guard", "mixed", "churn"] {
        let script = format!("trees/{name}.bt");
        ramus::build_bindings(&script);
        let analysis = Analysis::new(&ramus::Disk, Path::new(&script))?;
        std::fs::write(out.join(format!("bevy_{name}.rs")), bindings::bevy(&analysis))?;
        std::fs::write(out.join(format!("{name}.h")), bindings::c::header(&analysis, name))?;
    }
    ramus::build_bindings("../examples/squad.bt");
    println!("cargo::rerun-if-changed=src/world.c\ncargo::rerun-if-changed=../capi/include/ramus.h");
    cc::Build::new().file("src/world.c").include("../capi/include").include(out).opt_level(2).compile("world");
    Ok(())
}
