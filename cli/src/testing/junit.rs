//! What the JUnit reports of `test` and `verify` share.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus};

use crate::console::{Failure, Result};
use crate::output::Output;

pub fn uncompiled() -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("the script has errors; `ramus check` shows them");
    TestCase::new("the script compiles", status)
}

pub fn write(report: &Report, output: Output) -> Result {
    let xml = report.to_string();
    output.write(
        xml.map_err(|error| Failure::Call(format!("cannot write {}: {error}", output.path().display())))?.as_bytes(),
    )
}
