//! Ramus for games in C and C++. The doc comments here become those of `include/ramus.h`, whose opening states what
//! every function asks of its pointers; that is the promise behind each `unsafe` block that does not name another.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc, clippy::upper_case_acronyms)]

// The header lists its functions in this order.
mod status;

mod value;

mod borrowed;

mod lender;

mod program;

mod call;

mod binding;

mod known;

mod host;

mod recording;

mod handle;

mod crowd;

mod agents;

mod population;

mod squads;

mod keys;

mod batches;

mod direct;

mod mail;

mod saves;

mod traces;

mod ring;

mod debugger;
